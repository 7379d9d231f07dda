// Runs ahead of all else, in browsers too old to read the rest. So it uses no newer syntax.

export const TOO_OLD =
  "This browser is too old for Centroidal, or has WebAssembly turned off. " +
  "It needs Safari 16.4, Firefox 115 or Chrome 111, or a later one.";

export function isSupported() {
  return (
    typeof WebAssembly === "object" &&
    typeof DecompressionStream === "function" &&
    "toSorted" in Array.prototype &&
    "adoptedStyleSheets" in Document.prototype
  );
}
