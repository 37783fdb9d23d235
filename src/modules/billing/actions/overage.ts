import { and, eq, isNull } from "drizzle-orm";
import type Stripe from "stripe";
import type { Transaction } from "../../../core/context.ts";
import { HOUR, SECOND, stamp } from "../../../core/time.ts";
import { type Database, one } from "../../../db/database.ts";
import { billingCustomers, type CustomerRow, overageCharges } from "../../../db/schema/billing.ts";
import { overageOf } from "../queries.ts";
import { MICROS_PER_CENT } from "../rules.ts";

/**
 * Moves new on-demand usage into a charge, in whole cents; the rest waits. The customer's row must be locked.
 * Usage from a time without a subscription was on a tier that the operator set, and is the operator's to bill.
 */
export async function recordOverage(tx: Transaction, customer: CustomerRow): Promise<boolean> {
  if (customer.ownerId === null) return false;
  const row = eq(billingCustomers.id, customer.id);
  const used = overageOf(customer.ownerId);
  if (customer.paidTierId === null) {
    await tx.db.update(billingCustomers).set({ settledMicros: used }).where(row);
    return false;
  }
  const { total } = one(await tx.db.select({ total: used }).from(billingCustomers).where(row));
  const cents = Math.floor((total - customer.settledMicros) / MICROS_PER_CENT);
  if (cents <= 0) return false;
  await tx.db.insert(overageCharges).values({ customerId: customer.id, cents });
  const settledMicros = customer.settledMicros + cents * MICROS_PER_CENT;
  await tx.db.update(billingCustomers).set({ settledMicros }).where(row);
  return true;
}

/** The idempotency key stops a race. The processor forgets it after a day, so the item is looked for first. */
export async function sendCharges(db: Database, stripe: Stripe, customer: string): Promise<void> {
  const unsent = and(eq(overageCharges.customerId, customer), isNull(overageCharges.invoiceItemId));
  for (const { id, cents, createdAt } of await db.select().from(overageCharges).where(unsent)) {
    const created = { gte: Math.floor((createdAt.getTime() - HOUR) / SECOND) };
    const since = await stripe.invoiceItems
      .list({ customer, created, limit: 100 })
      .autoPagingToArray({ limit: 10_000 });
    const description = `On-demand AI usage up to ${stamp(createdAt)} UTC`;
    const item =
      since.find(({ metadata }) => metadata?.sallyport_charge === id) ??
      (await stripe.invoiceItems.create(
        { customer, amount: cents, currency: "usd", description, metadata: { sallyport_charge: id } },
        { idempotencyKey: `overage-${id}` },
      ));
    await db.update(overageCharges).set({ invoiceItemId: item.id }).where(eq(overageCharges.id, id));
  }
}

/** After the last subscription no invoice comes by itself. */
export async function invoiceRemainder(stripe: Stripe, customer: string, last: Stripe.Subscription): Promise<void> {
  const pending = await stripe.invoiceItems.list({ customer, pending: true, limit: 100 });
  const newest = pending.data.find(({ metadata }) => metadata?.sallyport_charge);
  if (!newest) return;
  const method = last.default_payment_method;
  await stripe.invoices.create(
    {
      customer,
      auto_advance: true,
      pending_invoice_items_behavior: "include",
      default_payment_method: typeof method === "string" ? method : undefined,
    },
    { idempotencyKey: `remainder-${newest.id}` },
  );
}
