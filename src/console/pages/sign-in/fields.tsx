import type { ReactNode } from "react";
import { Input } from "../../ui/fields.tsx";

interface PasswordProps {
  name: string;
  label: string;
}

export function EmailField(): ReactNode {
  return <Input name="email" label="Email" type="email" autoComplete="username" required />;
}

export function CurrentPassword(props: PasswordProps): ReactNode {
  return <Input {...props} type="password" autoComplete="current-password" required />;
}

export function NewPassword(props: PasswordProps): ReactNode {
  return (
    <Input
      {...props}
      type="password"
      autoComplete="new-password"
      required
      minLength={10}
      hint="At least 10 characters. A long phrase works well."
    />
  );
}

export function UsernameField({ current }: { current?: string }): ReactNode {
  return (
    <Input
      name="username"
      label="Username"
      autoComplete="nickname"
      autoCapitalize="none"
      required
      maxLength={64}
      defaultValue={current}
      hint="Letters, digits, dots, hyphens and underscores."
    />
  );
}

export function AppCode(): ReactNode {
  return (
    <Input name="code" label="Six-digit code" inputMode="numeric" autoComplete="one-time-code" autoFocus required />
  );
}
