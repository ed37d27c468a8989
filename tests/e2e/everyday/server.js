const http = require('http');

const server = http.createServer((request, response) => response.end('served\n'));
server.listen(0, 'localhost', () => {
  http.get({ host: 'localhost', port: server.address().port, agent: false }, (response) => {
    response.pipe(process.stdout);
    server.close();
  });
});
