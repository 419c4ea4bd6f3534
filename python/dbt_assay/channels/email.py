"""Email in text and HTML. Each address gets its own message, so that one bad address holds up no other."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from dbt_assay.channels import http
from dbt_assay.channels.outline import ALERT_LINK_TEXT, INCIDENT_LINK_TEXT, REPORT_LINK_TEXT, Outline, fit_outline
from dbt_assay.channels.secrets import safe_excerpt, secrets_of
from dbt_assay.channels.sender import DeliveryError, DigestSender, Receipt
from dbt_assay.model.config.channels import Email
from dbt_assay.model.digest import Digest

MAX_HTML_BYTES = 80_000  # Gmail clips a message at about 100 KB.
_DEFAULT_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class EmailSender(DigestSender[Email]):
    def recipients(self) -> list[str]:
        return list(self.settings.to)

    def deliver(self, recipient: str, digest: Digest, receipt: Receipt) -> None:
        message = _compose(digest, self.settings.sender, recipient)
        try:
            return self._submit(message)
        except (OSError, ValueError) as error:
            problem = safe_excerpt(_explain(error), secrets_of(self.settings))
        # It is raised out here so that the server's own words, which may quote a credential, are not chained to it.
        raise DeliveryError(problem)

    def _submit(self, message: EmailMessage) -> None:
        settings = self.settings
        port = settings.port or _DEFAULT_PORTS[settings.security]
        tls_context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.security == "tls":
            server: smtplib.SMTP = smtplib.SMTP_SSL(settings.host, port, timeout=http.TIMEOUT, context=tls_context)
        else:
            server = smtplib.SMTP(settings.host, port, timeout=http.TIMEOUT)
        with closing(server):
            if settings.security == "starttls":
                server.starttls(context=tls_context)
            if settings.username and settings.password:
                server.login(settings.username, settings.password)
            server.send_message(message)
            with suppress(OSError):  # The server has accepted the message, so a failed QUIT does not matter.
                server.quit()


def _compose(digest: Digest, sender: str, recipient: str) -> EmailMessage:
    outline = fit_outline(digest, lambda outline: len(_render_html(outline).encode()) <= MAX_HTML_BYTES)
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    _set_address(message, "From", sender)
    _set_address(message, "To", recipient)
    # "=?" opens an encoded word, which can hide a line break.
    message["Subject"] = outline.subject.replace("=?", "= ?")
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(_render_text(outline))
    message.add_alternative(_render_html(outline), subtype="html")
    return message


def _set_address(message: EmailMessage, header: str, address: str) -> None:
    mailbox, _, domain = parseaddr(address)[1].rpartition("@")
    if not (mailbox and domain and address.isprintable()):
        raise DeliveryError(f"{address!r} is not an email address.")
    message[header] = address
    if len(message[header].addresses) != 1:
        raise DeliveryError(f"{address!r} is not one email address. Give several as a list.")


def _render_text(outline: Outline) -> str:
    lines = [outline.headline, outline.summary]
    for item in outline.items:
        lines += ["", f"{item.label.upper()}: {item.title}", item.detail]
        if item.url:
            lines.append(item.url)
        for line in item.lines:
            lines.append(f"  - {line}")
            if line.url:
                lines.append(f"    {line.url}")
        if item.omitted:
            lines.append(f"  {item.omitted}")
        lines += item.affected
    if outline.omitted:
        lines += ["", outline.omitted]
    if outline.report_url:
        lines += ["", f"{REPORT_LINK_TEXT}: {outline.report_url}"]
    return "\n".join(lines) + "\n"


def _render_html(outline: Outline) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files(__package__) / "email.html").read_text(encoding="utf-8"))
    return template.render(
        outline=outline,
        report_link_text=REPORT_LINK_TEXT,
        alert_link_text=ALERT_LINK_TEXT,
        incident_link_text=INCIDENT_LINK_TEXT,
    )


def _explain(error: Exception) -> str:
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
            code, text = next(iter(error.recipients.values()))
            return _smtp_reply(code, text)
        case smtplib.SMTPResponseException():
            return _smtp_reply(error.smtp_code, error.smtp_error)
        case UnicodeError():
            return "host is malformed, or the username or password is not ASCII."
    return f"the mail server could not be used: {str(error).rstrip('.')}. Check host, port and security."


def _smtp_reply(code: int, text: bytes | str) -> str:
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return f"SMTP {code}: {text}"
