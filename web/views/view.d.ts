import type { Job } from "../state/job.js";
import type { Store } from "../state/store.js";

/** What `views/NAME/index.js` exports. A view is mounted once, and keeps its work while hidden. */
export interface ViewModule {
  createStore(): Store;
  mount(root: HTMLElement, store: Store): View;
}

export interface View {
  /** The page is busy while any of these runs. */
  jobs: Job[];
  /** Takes a file dropped or pasted anywhere on the page. */
  openFile?(file: File): void;
  /** Takes text pasted outside any field. */
  openText?(text: string): void;
}
