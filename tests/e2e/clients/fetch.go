// Built without cgo, so that it is static and has Go's own resolver.
package main

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
)

func get(network, host string) string {
	connection, problem := tls.Dial(network, host+":443", nil)
	if problem != nil {
		if lookup, is := problem.(*net.OpError).Err.(*net.DNSError); is && lookup.IsNotFound {
			return "unknown"
		}
		return problem.Error()
	}
	fmt.Fprintf(connection, "GET /hello HTTP/1.0\r\nHost: %s\r\n\r\n", host)
	last := ""
	for lines := bufio.NewScanner(connection); lines.Scan(); {
		last = lines.Text()
	}
	return last
}

func main() {
	fmt.Println(get("tcp", "www.example.test"), get("tcp4", "www.example.test"),
		get("tcp6", "www.example.test"), get("tcp", "secret.test"))
}
