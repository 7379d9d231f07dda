/** A failure whose message is written for users. */
export class EngineError extends Error {
  name = "EngineError";

  /**
   * @param {"input" | "memory" | "fault" | "load" | "crash" | "restart"} kind
   * @param {string} message
   * @param {string} [detail] for whoever reports the fault
   * @param {string[]} [options] those that are at fault, or would mend it
   * @param {string[]} [choices] values for the first of them
   */
  constructor(kind, message, detail, options = [], choices = []) {
    super(message);
    this.kind = kind;
    this.detail = detail;
    this.options = options;
    this.choices = choices;
  }
}
