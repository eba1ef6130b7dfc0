declare module "@hyzyla/pdfium/dist/pdfium.wasm.base64-*.js" {
  export const PDFIUM_WASM_BASE64: string;
}
