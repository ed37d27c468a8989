cat >nginx.conf <<END
user $(id -un) $(id -gn);
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path temporary;
    fastcgi_temp_path temporary;
    proxy_temp_path temporary;
    scgi_temp_path temporary;
    uwsgi_temp_path temporary;
    server {
        listen unix:$PWD/socket;
        return 200 "from a worker\n";
    }
}
END
/usr/sbin/nginx -p "$PWD" -c nginx.conf -e stderr
curl -sS --max-time 10 --unix-socket socket http://localhost/
/usr/sbin/nginx -p "$PWD" -c nginx.conf -e stderr -s stop
