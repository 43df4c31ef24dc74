"""Every HTTPS client trusts the system's store, since python.org's Python has none of its own."""

import hashlib
import platform
import ssl
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import huggingface_hub
import pytest
import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from minne_git import MinneError
from minne_git.models import chat, claude, downloads, embedding, embedding_servers, openai_chat
from tests.embedding_server import EmbeddingServer
from tests.model_server import ModelServer, reply


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """A file with a key and a certificate for 127.0.0.1, which nothing trusts yet."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Kiln")
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), serial_number=1)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(address, critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (file := tmp_path / "kiln.pem").write_bytes(private + signed.public_bytes(Encoding.PEM))
    return file


@pytest.fixture
def keychain(certificate, monkeypatch):
    """A Mac on which only the system knows the certificate."""
    trusting = ssl.create_default_context(cafile=certificate)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(truststore, "SSLContext", lambda protocol: trusting)


@pytest.fixture
def hub(monkeypatch):
    """The library keeps one client for the whole process, and reads that variable only once."""
    monkeypatch.delenv("HF_HUB_OFFLINE")
    huggingface_hub.close_session()
    yield
    huggingface_hub.close_session()


def over_tls(server, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    return server


@pytest.mark.parametrize("client", [embedding_servers.OpenAICompatible, embedding_servers.Gemini])
def test_embeddings(client, certificate, keychain):
    with over_tls(EmbeddingServer(), certificate) as server:
        (vector,) = client("", server.url).embed(["kiln"])

    assert len(vector) == server.width


@pytest.mark.parametrize("client", [claude.Claude, openai_chat.OpenAICompatible])
def test_writers(client, certificate, keychain):
    with over_tls(ModelServer(), certificate) as server:
        server.script = [reply("It is electric.")]
        answer = client("scripted", server.url).send(chat.Request("Be brief.", "And the kiln?"))

    assert answer.text == "It is electric."


def test_downloads(certificate, keychain, hub, monkeypatch, tmp_path):
    served = b"a captive portal's page"
    model = replace(embedding.DEFAULT, checksums={"a.json": hashlib.sha256(served).hexdigest()})
    with over_tls(EmbeddingServer(), certificate) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        folder = downloads.fetch(model, tmp_path / "models", print, insist=True)

    assert (folder / "a.json").read_bytes() == served


def test_an_unknown_issuer_is_refused_until_the_owner_names_it(certificate, monkeypatch):
    with over_tls(EmbeddingServer(), certificate) as server:
        with pytest.raises(MinneError, match="cannot reach") as raised:
            embedding_servers.OpenAICompatible("", server.url).embed(["secret"])
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        embedding_servers.OpenAICompatible("", server.url).embed(["kiln"])

    assert "SSL_CERT_FILE" in raised.value.hint
    assert server.texts == ["kiln"]
