// A drag or a run of keystrokes changes the inputs many times, and is undone in one step.
import { signal } from "@preact/signals-core";

/** Work waits while this holds, so that "1200" is not tried as 1, 12 and 120. */
export const isTyping = signal(false);

/** @type {object | undefined} */
let current;

export const gestureNow = () => current;

/**
 * @param {object} gesture any object, the same throughout
 * @param {() => void} change
 */
export function during(gesture, change) {
  current = gesture;
  try {
    change();
  } finally {
    current = undefined;
  }
}
