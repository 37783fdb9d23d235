export interface Customer {
  id: number;
  username: string;
  password: string;
  name: string;
  email: string;
  address: string;
}

export interface Order {
  id: number;
  customerId: number;
  item: string;
  total: string;
}

const NORTH: Customer = {
  id: 1,
  username: "north",
  password: "practice-only-north",
  name: "Northport Makers Club",
  email: "club@northport.example",
  address: "18 Capstan Street, Northport",
};

const SALT: Customer = {
  id: 2,
  username: "salt",
  password: "practice-only-salt",
  name: "Saltmarsh Repair Cafe",
  email: "repairs@saltmarsh.example",
  address: "3 Oyster Quay, Saltmarsh",
};

/** A run calls operations as its first identity, so that one has to be the customer who also works at the shop. */
export function isStaff({ id }: Customer): boolean {
  return id === NORTH.id;
}

export const CUSTOMERS = [NORTH, SALT];

export const ORDERS: Order[] = [
  { id: 1041, customerId: NORTH.id, item: "Two Skiff single-board computers", total: "£98.00" },
  { id: 1042, customerId: SALT.id, item: "One soldering station", total: "£54.00" },
  { id: 1057, customerId: NORTH.id, item: "Five weather sensors", total: "£60.00" },
  { id: 1063, customerId: SALT.id, item: "Three pocket multimeters", total: "£64.50" },
];

export function ordersOf(customer: Customer | undefined): Order[] {
  return ORDERS.filter((order) => order.customerId === customer?.id);
}

export function profileOf({ id, name, email, address }: Customer): Omit<Customer, "username" | "password"> {
  return { id, name, email, address };
}

interface Identity {
  name: string;
  role: string;
  login: {
    url: string;
    fields: Record<string, string>;
    format?: "json";
    token?: { json_path: string; header: string; prefix: string };
  };
  signed_in_text?: string;
  check: { url: string; status: number };
}

/** Bodies for a pentest's `/identities`. The first gets a bearer token and a cookie; the second uses the form. */
export function identitiesFor(url: string): Identity[] {
  const fields = ({ username, password }: Customer) => ({ username, password });
  const token = { json_path: "access_token", header: "Authorization", prefix: "Bearer " };
  return [
    {
      name: NORTH.username,
      role: "staff",
      login: { url: `${url}/api/login`, format: "json", fields: fields(NORTH), token },
      check: { url: `${url}/api/me`, status: 200 },
    },
    {
      name: SALT.username,
      role: "customer",
      login: { url: `${url}/login`, fields: fields(SALT) },
      signed_in_text: "Signed in as",
      check: { url: `${url}/orders`, status: 200 },
    },
  ];
}
