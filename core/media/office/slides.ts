import { plainTable } from "../../markdown/tables.ts";
import { below, damaged, type OfficePackage, paragraphsOf, textOf, type XmlElement } from "./package.ts";

/** Each slide under its number and title, with the speaker's notes and the comments below. */
export function slidesMarkdown(office: OfficePackage): string {
  const { mainPath } = office;
  const paths = new Map(office.related(mainPath, "slide").map(({ id, path }) => [id, path]));
  const slides = office.elements(mainPath, "sldIdLst")[0]?.children ?? [];
  const blocks = slides.flatMap(({ attributes }, index) => {
    const path = paths.get(attributes["r:id"]);
    if (!path) throw damaged();
    const shapes = shapesOf(office, path);
    const title = shapes.find((shape) => /^(?:title|ctrTitle)$/.test(roleOf(shape) ?? ""));
    const name = title && below(title, "p").map(textOf).join(" ").replace(/\s+/g, " ").trim();
    const notes = office
      .related(path, "notesSlide")
      .flatMap((part) => shapesOf(office, part.path).filter((shape) => roleOf(shape) === "body"))
      .flatMap((shape) => below(shape, "p").map(textOf))
      .join("\n")
      .trim();
    const comments = office
      .related(path, "comments")
      .flatMap((part) => office.elements(part.path, "text", "txBody"));
    return [
      `## Slide ${index + 1}${name ? `: ${name}` : ""}`,
      ...shapes.filter((shape) => shape !== title && roleOf(shape) !== "sldNum").map(shapeMarkdown),
      ...office
        .related(path, "diagramData", "chart")
        .map((part) => paragraphsOf(office, part.path).join("\n")),
      notes && `Notes: ${notes}`,
      ...comments.map((comment) => `Comment: ${textOf(comment) || comment.text}`),
    ];
  });
  return blocks.filter(Boolean).join("\n\n");
}

function shapesOf(office: OfficePackage, path: string): XmlElement[] {
  return office.elements(path, "spTree").flatMap((tree) => below(tree, "sp", "tbl"));
}

/** What a shape is for, if it fills a place of the slide's layout. */
function roleOf(shape: XmlElement): string | undefined {
  const [place] = below(shape, "ph");
  return place && (place.attributes.type ?? "body");
}

function shapeMarkdown(shape: XmlElement): string {
  if (shape.name === "tbl") {
    const cellText = (cell: XmlElement): string => below(cell, "p").map(textOf).join("\n").trim();
    return plainTable(below(shape, "tr").map((row) => below(row, "tc").map(cellText)));
  }
  const isList = roleOf(shape) === "body";
  const lines = below(shape, "p").map((paragraph) => {
    const text = textOf(paragraph).trim();
    const mark = below(paragraph, "buNone", "buChar", "buAutoNum")[0]?.name;
    if (text === "" || (mark ? mark === "buNone" : !isList)) return text;
    const level = /^\d$/.exec(below(paragraph, "pPr")[0]?.attributes.lvl ?? "")?.[0] ?? 0;
    return `${"\t".repeat(Number(level))}- ${text}`;
  });
  return lines.filter(Boolean).join("\n");
}
