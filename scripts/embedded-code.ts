// Some packages hold other projects' code, such as a WebAssembly build, and give no notice of it.
// Check a package's entry again when you upgrade it.

export interface EmbeddedCode {
  readonly name: string;
  /** The copyright holders, and any credit that the licence asks for. */
  readonly credit: string;
  /** SPDX ids. Empty where the licence asks for nothing but the credit. */
  readonly licences: readonly string[];
}

const code = (name: string, credit: string, ...licences: string[]): EmbeddedCode => ({
  name,
  credit,
  licences,
});

const OPENJPEG_HOLDERS = [
  "2005, Herve Drolon, FreeImage Team",
  "2008, 2011-2012, Centre National d'Etudes Spatiales (CNES), FR",
  "2012, CS Systemes d'Information, France",
];

const APACHE_CRATES =
  "ab_glyph_rasterizer, base64, console_error_panic_hook, fdeflate, flate2, gif, image, jpeg-decoder, js-sys, " +
  "miniz_oxide, once_cell, palette, png, rusttype, ttf-parser, wasm-bindgen and weezl";

const TESSDATA = code("tessdata_best", "Copyright Google and the Tesseract contributors", "Apache-2.0");

export const EMBEDDED_CODE: Readonly<Record<string, readonly EmbeddedCode[]>> = {
  "@hyzyla/pdfium": [
    code("PDFium", "Copyright 2014 The PDFium Authors", "BSD-3-Clause", "Apache-2.0"),
    code("Abseil", "Copyright The Abseil Authors", "Apache-2.0"),
    code("Anti-Grain Geometry 2.3", "Copyright (C) 2002-2005 Maxim Shemanarev (http://www.antigrain.com)"),
    code("fast_float", "Copyright (c) 2021 The fast_float authors", "MIT"),
    code(
      "FreeType",
      "Portions of this software are copyright © The FreeType Project (www.freetype.org).",
      "FTL",
    ),
    code("ICU", "Copyright © 2016-2023 Unicode, Inc.; 1995-2016 IBM and others", "Unicode-3.0", "ICU"),
    code("libjpeg", "This software is based in part on the work of the Independent JPEG Group.", "IJG"),
    code("libjpeg-turbo", "Copyright (C) 2009-2024 D. R. Commander; 2015 Viktor Szathmáry", "BSD-3-Clause"),
    code("Little CMS", "Copyright (c) 1998-2023 Marti Maria Saguer", "MIT"),
    code("OpenJPEG", OPENJPEG_HOLDERS.map((holder) => `Copyright (c) ${holder}`).join("\n"), "BSD-2-Clause"),
    code("zlib", "Copyright (C) 1995-2024 Jean-loup Gailly and Mark Adler", "Zlib"),
  ],
  "@cf-wasm/photon": [
    code("imageproc, color_quant and tiff", "Copyright (c) 2015, 2016, 2018 PistonDevelopers", "MIT"),
    code(APACHE_CRATES, "Copyright the authors of these Rust crates", "Apache-2.0"),
  ],
  // These are the submodules in its `third_party` folder.
  "tesseract.js-core": [
    code("Tesseract", "Copyright Hewlett-Packard, Google and the Tesseract contributors", "Apache-2.0"),
    code("Leptonica", "Copyright (C) 2001-2020 Leptonica", "Leptonica"),
    code("libjpeg", "This software is based in part on the work of the Independent JPEG Group.", "IJG"),
    code("libpng", "Copyright (c) 1995-2019 The PNG Reference Library Authors", "libpng-2.0"),
    code("libtiff", "Copyright (c) 1988-1997 Sam Leffler; 1991-1997 Silicon Graphics, Inc.", "libtiff"),
    code("libwebp", "Copyright (c) 2010, Google Inc.", "BSD-3-Clause"),
    code("GIFLIB", "Copyright (c) 1997 Eric S. Raymond", "MIT"),
    code(
      "OpenLibm",
      "Copyright (c) 2011-14 The Julia Project; 1992-2011 The FreeBSD Project",
      "MIT",
      "BSD-2-Clause",
    ),
    code("zlib", "Copyright (C) 1995-2022 Jean-loup Gailly and Mark Adler", "Zlib"),
  ],
  "@tesseract.js-data/eng": [TESSDATA],
  "@tesseract.js-data/jpn": [TESSDATA],
  jiti: [code("Babel", "Copyright (c) 2014-present Sebastian McKenzie and other contributors", "MIT")],
};
