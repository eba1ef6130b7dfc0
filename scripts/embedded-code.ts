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
  jiti: [code("Babel", "Copyright (c) 2014-present Sebastian McKenzie and other contributors", "MIT")],
};
