const SECOND_TAP = 700;

/** Wait before rows move, or the second half of a double tap would land on the row that takes this one's place. */
export const afterTaps = () => new Promise((resolve) => setTimeout(resolve, SECOND_TAP));
