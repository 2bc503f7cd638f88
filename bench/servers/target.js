// The loopback target of every benchmark. It echoes the body; /slow does so after a delay.
import { createServer } from 'node:http';

const SLOW_MS = Number(process.env.SLOW_MS);

const server = createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const body = Buffer.concat(chunks);
    const echo = () =>
      response
        .writeHead(200, { 'content-type': 'application/json', 'content-length': body.length })
        .end(body);
    if (request.url === '/slow') setTimeout(echo, SLOW_MS);
    else echo();
  });
});
server.keepAliveTimeout = 120_000;
server.listen({ port: Number(process.env.PORT), host: '127.0.0.1', backlog: 4096 }, () =>
  console.log('ready'),
);
