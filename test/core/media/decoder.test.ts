import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { Decoder } from "../../../core/media/decoder.ts";
import { tidy } from "../../../core/media/pdf.ts";
import { pdf, png } from "./fixtures.ts";

const firstPage = { first: 1, count: 1, enough: 1000 };

/** A page whose content inflates to 160 MB, which the engine then has to copy. */
function inflatingPdf() {
  const stream = deflateSync(Buffer.alloc(160e6, " "), { level: 1 });
  const head =
    "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n" +
    "2 0 obj\n<</Type/Pages/Count 1/Kids[3 0 R]>>\nendobj\n" +
    "3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>\nendobj\n" +
    `4 0 obj\n<</Filter/FlateDecode/Length ${stream.length}>>\nstream\n`;
  return Buffer.concat([
    Buffer.from(head),
    stream,
    Buffer.from("\nendstream\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF"),
  ]);
}

test("jobs that overlap get their own results, and one past the memory limit fails alone", async () => {
  const decoder = new Decoder(120_000);
  const [image, bomb, text] = await Promise.allSettled([
    decoder.run("fitImage", png(30, 20), 10_000),
    decoder.run("pdfText", inflatingPdf(), firstPage),
    decoder.run("pdfText", pdf(["見出し"]), firstPage),
  ]);
  assert.equal(image.value.width, 30);
  assert.match(bomb.reason.message, /too complex/);
  assert.deepEqual(text.value, { totalPages: 1, texts: ["見出し"], garbled: [], isXfa: false });
});

test("a job that runs out of time is stopped", async () => {
  await assert.rejects(new Decoder(1).run("pdfText", pdf(["a"]), firstPage), {
    code: "UNSUPPORTED",
    message: /took over/,
  });
});

test("vertical writing is joined, and short lines are not", () => {
  assert.equal(
    tidy("題名\r\n縦\r\n書\r\nき\r\nの\r\n文\r\n。\r\nman\u00adaged"),
    "題名\n縦書きの文。\nmanaged",
  );
  assert.equal(tidy("上\r\n中\r\n下"), "上\n中\n下");
});
