import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { signOut } from "../api/client.ts";
import { IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Failure } from "../ui/feedback.tsx";

export function SignOut() {
  const { mutate, error, reset } = useMutation({
    mutationFn: signOut,
    networkMode: "always",
    onSuccess: () => location.assign("/"),
  });
  return (
    <>
      <IconButton icon={LogOut} label="Sign out" onClick={() => mutate()} />
      {error && (
        <Dialog title="You are still signed in" onClose={reset}>
          <Failure error={error} retry={mutate} />
        </Dialog>
      )}
    </>
  );
}
