import { crc32, deflateSync } from "node:zlib";

type Paint = (x: number, y: number) => number[];

/** An RGBA PNG. `claimed` puts another size in the header than the pixels have. */
export function png(
  width: number,
  height: number,
  paint: Paint = () => [200, 0, 0, 255],
  claimed = [width, height],
) {
  const rows = Buffer.alloc(height * (1 + width * 4));
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) rows.set(paint(x, y), y * (1 + width * 4) + 1 + x * 4);
  }
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([...claimed.map(number), Buffer.from([8, 6, 0, 0, 0])])),
    chunk("IDAT", deflateSync(rows, { level: 1 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/**
 * A PDF with one text per page, in a Japanese font that is neither embedded nor has a ToUnicode map, as
 * office software writes it. Its text can only be read through the predefined character maps.
 */
export function pdf(pages: string[]) {
  const font = "/BaseFont/HeiseiMin-W3";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}]>>`,
    `<</Type/Font/Subtype/Type0${font}/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0${font}` +
      "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</Flags 6>>>>]>>",
    ...pages.flatMap((text, index) => {
      const lines = text
        .split("\n")
        .map((line) => `<${Buffer.from(line, "utf16le").swap16().toString("hex")}> '`);
      const stream = `BT /F 10 Tf 14 TL 20 13000 Td ${lines.join(" ")} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 2000 14000]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * index} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`);
}

/** Lines of white text on a dark ground, as in a terminal. */
export async function screenshot(text: string, format: "png" | "jpeg" = "png") {
  const photon = await import("@cf-wasm/photon/node");
  const image = photon.PhotonImage.new_from_byteslice(png(420, 60, () => [30, 30, 40, 255]));
  photon.draw_text(image, text, 10, 12, 30);
  return Buffer.from(format === "png" ? image.get_bytes() : image.get_bytes_jpeg(90));
}

/** A PDF whose pages are pictures of text, with no text of their own. */
export async function scan(pages: string[]) {
  const pictures = await Promise.all(pages.map((text) => screenshot(text, "jpeg")));
  const stream = (keys, data) => `<<${keys}/Length ${data.length}>>\nstream\n${data}\nendstream`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}]>>`,
    stream("", "210 0 0 30 72 700 cm /I Do"),
    ...pictures.flatMap((picture, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</XObject<</I ${5 + 2 * index} 0 R>>>>/Contents 3 0 R>>`,
      stream(
        "/Subtype/Image/Width 420/Height 60/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode/Decode[1 0 1 0 1 0]",
        picture.toString("latin1"),
      ),
    ]),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`, "latin1");
}
