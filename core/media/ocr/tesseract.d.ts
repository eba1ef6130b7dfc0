declare module "tesseract.js-core/tesseract-core-simd-lstm.js" {
  export interface Api {
    /** Returns 0 for success. */
    Init(folder: null, languages: string, engineMode: number): number;
    SetVariable(name: string, value: string): void;
    /** Loads the file `/input`. Returns 0 for success. */
    SetImageFile(orientation: number, angle: number): number;
    Recognize(monitor: null): number;
    GetTSVText(page: number): string;
    End(): void;
  }

  export interface Tesseract {
    readonly FS: { writeFile(path: string, bytes: Uint8Array): void };
    readonly TessBaseAPI: new () => Api;
  }

  export default function load(options: { wasmBinary: Uint8Array; printErr(): void }): Promise<Tesseract>;
}
