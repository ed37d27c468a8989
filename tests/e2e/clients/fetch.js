// dns.resolve is c-ares, and fetch ignores proxy variables.
const dns = require("dns").promises;
const report = (promise) => promise.then(console.log, (error) => console.log((error.cause ?? error).code));
const get = (url) => fetch(url).then(async (response) => (await response.text()).trim());

(async () => {
  await report(get("https://www.example.test/redirect?http://alias.example.test/hello"));
  await report(get("https://secret.test/hello"));
  await report(dns.resolve4("www.example.test").then((addresses) => addresses.length));
  await report(dns.resolve6("www.example.test").then((addresses) => addresses.length));
  await report(dns.resolve4("secret.test"));
  await report(dns.resolveTxt("secret.example.test"));
})();
