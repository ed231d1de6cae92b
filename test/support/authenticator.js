/** Gives a page Chromium's virtual authenticator. `send` takes commands of its WebAuthn domain. */
export async function addAuthenticator(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  const send = (command, fields) =>
    devtools.send(`WebAuthn.${command}`, { authenticatorId, ...fields });
  const held = async () => (await send("getCredentials")).credentials;
  return { send, held, touches: async () => (await held())[0].signCount };
}
