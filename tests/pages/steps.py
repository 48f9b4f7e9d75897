import secrets


def sign_up(page, platform):
    page.goto(platform.url)
    page.get_by_role("link", name="Create an account").click()
    page.get_by_label("Email").fill(f"{secrets.token_hex(4)}@example.org")
    page.get_by_label("Password").fill(secrets.token_hex(8))
    page.get_by_role("button", name="Sign Up").click()
