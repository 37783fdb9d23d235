import { Pencil, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Body } from "../../api/index.ts";
import { FormButton } from "../../ui/dialog.tsx";
import { Badge, Facts } from "../../ui/display.tsx";
import { Checkbox, Choices, Select } from "../../ui/fields.tsx";
import type { Entered } from "../../ui/form.tsx";
import { words } from "../../ui/format.ts";
import { AUDIENCES, FORMATS, METHODOLOGIES, optionsOf, type Profile, STANDARDS } from "./names.ts";

type Change = Body<"reportProfiles.setForPentest">;
type Values = Omit<Profile, "overrides">;

/** A field that was left alone is not sent, so that it goes on following the level above. */
function changeOf(form: Entered, before: Values): Change {
  const after: Values = {
    methodology: form.choice("methodology"),
    audience: form.choice("audience"),
    default_formats: form.all("default_formats"),
    compliance_overlays: form.all("compliance_overlays"),
    include_unvalidated_appendix: form.checked("include_unvalidated_appendix"),
  };
  const plain = (value: unknown): string => [value].flat().sort().join();
  return Object.fromEntries(
    Object.entries(after).filter(([name, value]) => plain(value) !== plain(before[name as keyof Values])),
  );
}

function Fields({ profile }: { profile: Profile }): ReactNode {
  return (
    <>
      <Choices name="audience" label="Audience" type="radio" options={AUDIENCES} chosen={[profile.audience]} />
      <Choices name="default_formats" label="Formats" options={optionsOf(FORMATS)} chosen={profile.default_formats} />
      <Select
        name="methodology"
        label="Methodology"
        hint="The report shows which of its controls were tested."
        options={optionsOf(METHODOLOGIES)}
        defaultValue={profile.methodology}
      />
      <Choices
        name="compliance_overlays"
        label="Standards"
        hint="The report lists the evidence that bears on each. It claims no compliance."
        options={optionsOf(STANDARDS)}
        chosen={profile.compliance_overlays}
      />
      <Checkbox
        name="include_unvalidated_appendix"
        label="List unconfirmed findings in an appendix"
        hint="Otherwise the report gives only their number."
        defaultChecked={profile.include_unvalidated_appendix}
      />
    </>
  );
}

interface ProfileProps {
  profile: Profile;
  /** The words beside a value that is set at this level. */
  mark?: string;
  /** What is in force again after a reset. */
  above: string;
  save: ((change: Change) => Promise<unknown>) | undefined;
}

export function ProfileSummary({ profile, mark, above, save }: ProfileProps): ReactNode {
  const own = Object.keys(profile.overrides);
  const shown = (name: keyof Values, text: string): ReactNode => (
    <span className="row">
      {text}
      {mark && own.includes(name) && <Badge tone="accent">{mark}</Badge>}
    </span>
  );
  const standards = profile.compliance_overlays.map((name) => STANDARDS[name]).join(", ");
  return (
    <>
      <Facts
        facts={{
          Audience: shown("audience", words(profile.audience)),
          Formats: shown("default_formats", profile.default_formats.map((name) => FORMATS[name]).join(", ")),
          Methodology: shown("methodology", METHODOLOGIES[profile.methodology]),
          Standards: shown("compliance_overlays", standards || "None"),
          "Unconfirmed findings": shown(
            "include_unvalidated_appendix",
            profile.include_unvalidated_appendix ? "Listed in an appendix" : "Only counted",
          ),
        }}
      />
      {save && (
        <div className="row">
          <FormButton
            button={{ icon: Pencil, children: "Edit profile" }}
            title="Edit the report profile"
            wide
            submit="Save"
            onSubmit={(form) => save(changeOf(form, profile))}
          >
            <Fields profile={profile} />
          </FormButton>
          {own.length > 0 && (
            <FormButton
              button={{ variant: "quiet", icon: Undo2, children: "Reset" }}
              title="Reset the profile?"
              submit="Reset"
              onSubmit={() => save(Object.fromEntries(own.map((name) => [name, null])))}
            >
              <p>New reports will follow {above} again. Those already issued do not change.</p>
            </FormButton>
          )}
        </div>
      )}
    </>
  );
}
