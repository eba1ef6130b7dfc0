import { build } from "esbuild";

const VIEW = "transports/review/view";
const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><rect width='16' height='16' rx='4' fill='#6542d6'/><path d='m4 8 3 3 5-6' fill='none' stroke='#fff' stroke-width='2'/></svg>`;

/** The review page and card as one HTML file: `define` gives it to a bundle, and `inputs` lists its sources. */
export async function reviewView(): Promise<{ define: Record<string, string>; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [`${VIEW}/main.tsx`, `${VIEW}/style.css`],
    outdir: "dist",
    bundle: true,
    minify: true,
    target: "es2022",
    metafile: true,
    write: false,
  });
  const [script, style] = [".js", ".css"].map(
    (end) => outputFiles.find(({ path }) => path.endsWith(end))!.text,
  );
  const html = `<!doctype html><html><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style></head><body><script>${script}</script></body></html>`;
  return { define: { REVIEW_VIEW: JSON.stringify(html) }, inputs: Object.keys(metafile.inputs) };
}
