/** What `mount(root)` in `views/NAME/index.js` may return. A view is mounted once. */
export interface View {
  /** Takes a file dropped or pasted anywhere on the page. */
  openFile?(file: File): void;
  /** Takes text pasted outside any field. */
  openText?(text: string): void;
  hide?(): void;
  show?(): void;
}
