// A small JSON service. service.sh edits it.
const http = require("node:http");
const { createHash } = require("node:crypto");

const ITEMS = 60;

function catalogue(page) {
  const items = [];
  for (let i = 0; i < ITEMS; i++)
    items.push({
      id: page * 1000 + i,
      name: "item " + (page + i).toString(36),
      price: ((i * 37) % 100) / 4,
      tags: ["a", "b"],
    });
  return JSON.stringify({ page, items });
}

let served = 0;

function answer(res) {
  const body = catalogue(served % 97);
  res.writeHead(200, {
    "content-type": "application/json",
    etag: createHash("md5").update(body).digest("hex"),
  });
  res.end(body);
}

http
  .createServer((req, res) => {
    if (req.url === "/health") return res.end("ok");
    served++;
    answer(res);
  })
  .listen(process.env.PORT, "127.0.0.1");
