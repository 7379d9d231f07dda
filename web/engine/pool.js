// In the page: starts and stops the helpers that a worker asks for. helpers.js is their side.

/** @typedef {import("./connection.js").Connection} Connection */

export class Pool {
  /** @type {Map<number, Connection>} */
  #helpers = new Map();
  #owner;
  #connect;

  /**
   * @param {Connection} owner
   * @param {(onStop: () => void) => Connection} connect starts one more worker
   */
  constructor(owner, connect) {
    this.#owner = owner;
    this.#connect = connect;
  }

  /** @param {{id: number, port?: MessagePort}} request with a port to hire, without to dismiss */
  receive({ id, port }) {
    if (!port) return this.#helpers.get(id)?.stop();
    const helper = this.#connect(() => {
      this.#helpers.delete(id);
      this.#owner.post({ type: "helper ended", id });
    });
    this.#helpers.set(id, helper);
    helper.ready.then(
      () => helper.post({ type: "serve", port }, [port]),
      () => {},
    );
  }

  stop() {
    for (const helper of this.#helpers.values()) helper.stop();
  }
}
