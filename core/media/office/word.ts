import mammoth from "mammoth";
import { documentMarkdown } from "../html.ts";
import { type OfficePackage, paragraphsOf } from "./package.ts";

const STYLES = ["p[style-name='Title'] => h1:fresh", "comment-reference => sup"];

/** mammoth drops these with the text inside them: furigana's frame, simple fields, text direction and round shapes. */
const WRAPPER = /<\/?(?:w:ruby|w:rubyBase|w:fldSimple|w:dir|w:bdo|v:oval)(?:\s[^<>]*)?>/g;

/** A reading would be run together with its word, so it counts as deleted. */
function unwrapped(xml: string): string {
  return xml.replace(WRAPPER, "").replace(/<(\/?)w:rt>/g, "<$1w:del>");
}

export async function wordMarkdown(office: OfficePackage): Promise<string> {
  // In place of its own zip reader, which has no limit on size.
  const file = {
    exists: (path: string) => office.has(path),
    read: async (path: string) => unwrapped(office.xml(path)),
  };
  const { value } = await mammoth.convertToHtml({ file } as never, {
    styleMap: STYLES,
    includeEmbeddedStyleMap: false,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  });
  const others = (title: string, ...types: string[]): string[] => {
    const lines = new Set(
      office.related(office.mainPath, ...types).flatMap(({ path }) => paragraphsOf(office, path)),
    );
    return lines.size > 0 ? [`${title}: ${[...lines].join(" / ")}`] : [];
  };
  return [
    documentMarkdown(value),
    ...others("Diagrams", "diagramData"),
    ...others("Headers and footers", "header", "footer"),
  ].join("\n\n");
}
