"""Email in text and HTML. Each address gets its own message, so that one bad address holds up no other."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from dbt_assay.channels import Receipt, http
from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, LINK_TEXT, Outline, as_text, fitted
from dbt_assay.channels.secrets import secrets_of
from dbt_assay.model.config.channels import Email
from dbt_assay.model.digest import Digest

MAX_HTML_BYTES = 80_000  # Gmail clips a message at about 100 KB.
_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def receivers(channel: Email) -> list[str]:
    return list(channel.to)


def deliver(channel: Email, receiver: str, digest: Digest, receipt: Receipt) -> None:
    message = compose(digest, channel.sender, receiver)
    try:
        return _submit(channel, message)
    except (OSError, ValueError) as error:
        problem = http.excerpt(_explained(error), secrets_of(channel))
    # Raised out here so that the server's own words, which may quote a credential, are not chained to it.
    raise http.DeliveryError(problem)


def compose(digest: Digest, sender: str, receiver: str) -> EmailMessage:
    made = fitted(digest, render, lambda page: len(page.encode()) <= MAX_HTML_BYTES)
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    for header, address in (("From", sender), ("To", receiver)):
        local, _, domain = parseaddr(address)[1].rpartition("@")
        if not (local and domain and address.isprintable()):
            raise http.DeliveryError(f"{address!r} is not an email address.")
        message[header] = address
        if len(message[header].addresses) != 1:
            raise http.DeliveryError(f"{address!r} is not one email address. Give several as a list.")
    # "=?" opens an encoded word, which can hide a line break.
    message["Subject"] = made.subject.replace("=?", "= ?")
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(as_text(made))
    message.add_alternative(render(made), subtype="html")
    return message


def render(made: Outline) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files(__package__) / "email.html").read_text(encoding="utf-8"))
    return template.render(
        outline=made, link_text=LINK_TEXT, alert_link_text=ALERT_LINK_TEXT, incident_link_text=INCIDENT_LINK_TEXT
    )


def _submit(channel: Email, message: EmailMessage) -> None:
    port = channel.port or _PORTS[channel.security]
    context = ssl.create_default_context(cafile=channel.ca_file)
    if channel.security == "tls":
        server: smtplib.SMTP = smtplib.SMTP_SSL(channel.host, port, timeout=http.TIMEOUT, context=context)
    else:
        server = smtplib.SMTP(channel.host, port, timeout=http.TIMEOUT)
    with closing(server):
        if channel.security == "starttls":
            server.starttls(context=context)
        if channel.username and channel.password:
            server.login(channel.username, channel.password)
        server.send_message(message)
        with suppress(OSError):  # The message is taken, whatever becomes of the farewell.
            server.quit()


def _explained(error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"the server's certificate is not trusted ({error.verify_message}). For a private one, set ca_file."
        case ssl.SSLError():
            return "TLS failed. Check security, port and ca_file."
        case FileNotFoundError():
            return "ca_file does not exist."
        case smtplib.SMTPAuthenticationError():
            return f"SMTP {error.smtp_code}: the server refused the username or password."
        case smtplib.SMTPRecipientsRefused():
            return _reply(*next(iter(error.recipients.values())))
        case smtplib.SMTPResponseException():
            return _reply(error.smtp_code, error.smtp_error)
        case UnicodeError():
            return "host is malformed, or the username or password is not ASCII."
    return f"the mail server could not be used: {str(error).rstrip('.')}. Check host, port and security."


def _reply(code: int, text: bytes | str) -> str:
    return f"SMTP {code}: {text if isinstance(text, str) else text.decode(errors='replace')}"
