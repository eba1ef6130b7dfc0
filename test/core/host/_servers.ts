import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";

/** A loopback server on a free port, which records its requests and is closed when the test ends. */
export async function serve(t, handle: http.RequestListener, tls?: { key: string; cert: string }) {
  const requests: http.IncomingMessage[] = [];
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on("request", (request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  t.after(close);
  return { port: server.address().port as number, requests, close };
}

function der(tag: number, ...parts: (Buffer | string | number[])[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

/** A fresh self-signed certificate for 127.0.0.1 or a host name, so that no private key is kept in the project. */
export function selfSigned(hostname?: string) {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const sequence = (...parts) => der(0x30, ...parts);
  const oid = (hex) => der(6, Buffer.from(hex, "hex"));
  const ecdsaWithSha256 = sequence(oid("2a8648ce3d040302"));
  const name = sequence(der(0x31, sequence(oid("550403"), der(12, "test"))));
  const altName = sequence(
    oid("551d11"),
    der(4, sequence(hostname ? der(0x82, hostname) : der(0x87, [127, 0, 0, 1]))),
  );
  const body = sequence(
    der(0xa0, der(2, [2])),
    der(2, [1]),
    ecdsaWithSha256,
    name,
    sequence(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z")),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(altName)),
  );
  const certificate = sequence(body, ecdsaWithSha256, der(3, [0], sign("sha256", body, privateKey)));
  const lines = certificate.toString("base64").replace(/.{1,64}/g, "$&\n");
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }) as string,
    cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`,
  };
}
