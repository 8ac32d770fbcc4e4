// Everything that a page is built from, in one import.

export * from "./button.js";
export * from "./dialogs.js";
export * from "./elements.js";
export * from "./widgets.js";
