import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useAction, useApi } from "../../api/index.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Choices, Input } from "../../ui/fields.tsx";
import { dollars } from "../../ui/format.ts";
import { Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { FEATURES, LIMIT_NAMES, LIMITS, type Tier } from "../billing/terms.ts";

function Edit({ tier }: { tier: Tier }): ReactNode {
  const update = useAction("tiers.update");
  return (
    <FormButton
      button={{ variant: "quiet", icon: Pencil, label: `Edit ${tier.name}` }}
      title={`Edit ${tier.name}`}
      wide
      submit="Save"
      onSubmit={(form) => {
        const amounts = Object.fromEntries(
          ["price_monthly", ...LIMIT_NAMES].map((name) => [name, form.number(name) ?? null]),
        );
        return update.mutateAsync({
          tierId: tier.id,
          body: { ...amounts, name: form.text("name"), features: form.all<Tier["features"][number]>("features") },
        });
      }}
    >
      <p className="muted">Changes apply at once to everyone on this tier. Amounts are in US dollars.</p>
      <div className="grid">
        <Input name="name" label="Name" required defaultValue={tier.name} />
        <Input
          name="price_monthly"
          label="Price a month"
          hint="Keep it equal to the price in Stripe."
          type="number"
          min={0}
          step="any"
          placeholder="By contract"
          defaultValue={tier.price_monthly ?? ""}
        />
        {LIMIT_NAMES.map((name) => (
          <Input
            key={name}
            name={name}
            label={LIMITS[name]}
            type="number"
            min={0}
            step={name.endsWith("_usd") ? "any" : 1}
            placeholder="No limit"
            defaultValue={tier[name] ?? ""}
          />
        ))}
      </div>
      <Choices
        name="features"
        label="Features"
        options={Object.entries(FEATURES).map(([value, label]) => ({ value, label }))}
        chosen={tier.features}
      />
    </FormButton>
  );
}

export function Tiers(): ReactNode {
  const tiers = useApi("tiers.list", {});
  return (
    <Loaded query={tiers}>
      {({ individual, team }) => (
        <Table
          label="Tiers"
          empty={{ title: "No tiers" }}
          rows={[...new Map([...individual, ...team].map((tier) => [tier.id, tier])).values()].sort(
            (a, b) => a.id - b.id,
          )}
          columns={[
            { title: "Tier", cell: ({ name }) => <strong>{name}</strong> },
            {
              title: "Price a month",
              cell: ({ price_monthly: price }) => (price === null ? "By contract" : dollars(price)),
            },
            { title: "Pentests a month", cell: (tier) => tier.max_pentests_per_month ?? "No limit" },
            { title: "Runs at once", cell: (tier) => tier.max_concurrent_runs ?? "No limit" },
            {
              title: "Model budget",
              cell: ({ monthly_usage_budget_usd: budget }) => (budget === null ? "No limit" : dollars(budget)),
            },
            { title: "", cell: (tier) => <Edit tier={tier} /> },
          ]}
        />
      )}
    </Loaded>
  );
}
