/** Where the user was in a list, to return there from a finding. */
export interface Place {
  /** Below `/console`, with its query. */
  address: string;
  teamId: number | null;
  offset: number;
  total: number;
  cursor: { index: number; id?: number };
}

let last: Place | undefined;

export function lastPlace(): Place | undefined {
  return last;
}

export function keepPlace(place: Place): void {
  last = place;
}
