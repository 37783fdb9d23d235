import initSqlJs, { type ParamsObject, type SqlValue } from "sql.js";

export type Row = ParamsObject;

export interface Database {
  /** Runs the first statement of `sql`. Throws SQLite's own error. */
  query(sql: string, values?: SqlValue[]): Row[];
  close(): void;
}

const MAX_ROWS = 50;
const MAX_HEAP_BYTES = 32 * 1024 * 1024;

const SEED = `
CREATE TABLE products (id INTEGER PRIMARY KEY, sku TEXT, name TEXT, category TEXT, pence INTEGER, stock INTEGER, summary TEXT);
INSERT INTO products VALUES
  (1, 'BRD100', 'Skiff single-board computer', 'boards', 4900, 31, 'Four cores and 4 GB of memory on a board the size of a playing card.'),
  (2, 'BRD200', 'Dinghy microcontroller', 'boards', 650, 240, 'Runs for a year on two AA cells, with 26 pins to spare.'),
  (3, 'SEN100', 'Weather sensor', 'sensors', 1200, 58, 'Temperature, pressure and humidity over a two-wire bus.'),
  (4, 'SEN200', 'Soil moisture probe', 'sensors', 480, 0, 'A capacitive probe that will not corrode in the pot.'),
  (5, 'TLS100', 'Soldering station', 'tools', 5400, 12, 'Reaches working heat in nine seconds and sleeps on its stand.'),
  (6, 'TLS200', 'Pocket multimeter', 'tools', 2150, 44, 'Auto-ranging, with a backlight and a continuity buzzer.');
CREATE TABLE reviews (product TEXT, stars INTEGER, body TEXT);
INSERT INTO reviews VALUES
  ('Skiff single-board computer', 5, 'Quiet, cool and quick to set up.'),
  ('Weather sensor', 4, 'Accurate once it is out of direct sun.'),
  ('Soldering station', 5, 'Quick to heat, and the stand is solid.');
CREATE TABLE stores (town TEXT, address TEXT, hours TEXT);
INSERT INTO stores VALUES
  ('Northport', '4 Chandlers Row', 'Monday to Saturday, 9 to 6'),
  ('Northport', 'Unit 12, Ferry Terminal', 'Every day, 8 to 8'),
  ('Saltmarsh', '27 Lighthouse Lane', 'Tuesday to Saturday, 10 to 5');
PRAGMA hard_heap_limit = ${MAX_HEAP_BYTES};
PRAGMA query_only = ON;
`;

/** SQLite compiled to WebAssembly: it cannot see the host's files, whatever is injected. */
export async function openDatabase(): Promise<Database> {
  const sqlite = await initSqlJs();
  const database = new sqlite.Database();
  database.run(SEED);
  return {
    query(sql, values = []) {
      const statement = database.prepare(sql);
      try {
        statement.bind(values);
        const rows: Row[] = [];
        while (rows.length < MAX_ROWS && statement.step()) rows.push(statement.getAsObject());
        return rows;
      } finally {
        statement.free();
      }
    },
    close: () => database.close(),
  };
}
