/** Every CWE weakness by its number. The build generates it. */
export const CWE_NAMES: Record<number, string>;
