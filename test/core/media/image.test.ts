import assert from "node:assert/strict";
import { test } from "node:test";
import { PhotonImage } from "@cf-wasm/photon/node";
import { fitImage, MAX_IMAGE_BYTES } from "../../../core/media/image.ts";
import { seeded } from "../../support/random.ts";
import { png } from "./fixtures.ts";

function decode(bytes: Uint8Array) {
  const image = PhotonImage.new_from_byteslice(bytes);
  const [width, height, pixels] = [image.get_width(), image.get_height(), image.get_raw_pixels()];
  const at = (x: number, y: number) => [...pixels.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
  return { width, height, at };
}

test("a small image is sent as it is, under the type of its bytes", async () => {
  const bytes = png(30, 20);
  const fitted = await fitImage(bytes, MAX_IMAGE_BYTES);
  assert.deepEqual(fitted, { width: 30, height: 20, image: { bytes, mimeType: "image/png" } });
  const webp = PhotonImage.new_from_byteslice(bytes).get_bytes_webp();
  assert.equal((await fitImage(webp, MAX_IMAGE_BYTES)).image.mimeType, "image/webp");
});

test("a wide image is scaled in proportion, and transparency becomes white", async () => {
  const fitted = await fitImage(
    png(3136, 100, (x) => (x < 1500 ? [0, 0, 255, 255] : [0, 0, 0, 0])),
    MAX_IMAGE_BYTES,
  );
  assert.deepEqual([fitted.width, fitted.scaledTo], [3136, { width: 1568, height: 50 }]);
  const { at } = decode(fitted.image.bytes);
  assert.deepEqual(
    [at(5, 5), at(1500, 5)],
    [
      [0, 0, 255],
      [255, 255, 255],
    ],
  );
});

test("a heavy image shrinks until it fits", async () => {
  const { int } = seeded(1);
  const { image, scaledTo } = await fitImage(
    png(500, 500, () => [int(0, 255), int(0, 255), int(0, 255), 255]),
    30_000,
  );
  assert.ok(image.bytes.length <= 30_000);
  assert.equal(decode(image.bytes).width, scaledTo?.width);
});

test("a photo is turned upright by its EXIF orientation", async () => {
  const marked = png(64, 32, (x, y) => (x < 16 && y < 16 ? [0, 0, 0, 255] : [255, 255, 255, 255]));
  const jpeg = PhotonImage.new_from_byteslice(marked).get_bytes_jpeg(90);
  // Where the stored top left corner is shown.
  const corners = ["TL", "TR", "BR", "BL", "TL", "TR", "BR", "BL"];
  for (const [index, corner] of corners.entries()) {
    const exif = `ffe100224578696600004d4d002a0000000800010112000300000001000${index + 1}000000000000`;
    const bytes = Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif, "hex"), jpeg.subarray(2)]);
    const { width, height, at } = decode((await fitImage(bytes, MAX_IMAGE_BYTES)).image.bytes);
    assert.deepEqual([width, height], index < 4 ? [64, 32] : [32, 64]);
    assert.ok(
      at(corner[1] === "L" ? 4 : width - 4, corner[0] === "T" ? 4 : height - 4)[0] < 60,
      `${index + 1}`,
    );
  }
});

test("a decompression bomb is refused by its header, and a damaged file by decoding", async () => {
  await assert.rejects(fitImage(png(1, 1, undefined, [60_000, 60_000]), MAX_IMAGE_BYTES), {
    code: "TOO_LARGE",
  });
  await assert.rejects(fitImage(png(90, 90).subarray(0, 60), MAX_IMAGE_BYTES), { code: "UNSUPPORTED" });
  await assert.rejects(fitImage(Buffer.from("no picture"), MAX_IMAGE_BYTES), { code: "UNSUPPORTED" });
  assert.equal((await fitImage(png(9, 9), MAX_IMAGE_BYTES)).width, 9);
});
