// Using the park's page.

// Playwright's own check that a button is at rest would wait for several slow frames.
export async function press(page, name, within = page) {
  const target = within.getByRole("button", { name });
  await target.waitFor();
  await target.click({ force: true });
}

export const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
