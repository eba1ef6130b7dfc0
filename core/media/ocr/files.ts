/** The files of tesseract.js that the build copies into dist/. Their packages hold 70 MB more that is not needed. */
export const OCR_FILES = {
  "tesseract.wasm": "tesseract.js-core/tesseract-core-simd-lstm.wasm",
  "eng.traineddata.gz": "@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz",
  "jpn.traineddata.gz": "@tesseract.js-data/jpn/4.0.0_best_int/jpn.traineddata.gz",
};
