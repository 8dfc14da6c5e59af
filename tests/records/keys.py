"""Keys and certificates that last only as long as a test."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12

PASSPHRASE = "opén sesame"
USES = [
    "digital_signature",
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "key_cert_sign",
    "crl_sign",
    "encipher_only",
    "decipher_only",
]


def named(name):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])


class Authority:
    def __init__(self, pem, name="Test authority"):
        self.pem, self.name, self.key = pem, name, ec.generate_private_key(ec.SECP256R1())
        self.certificate = self._certify(name, self.key, (-900, 900), "key_cert_sign")
        pem.write_bytes(self.certificate.public_bytes(serialization.Encoding.PEM))

    def issue(self, path, name, days=(-1, 30), use="digital_signature", passphrase=PASSPHRASE):
        key = rsa.generate_private_key(65537, 2048)
        lock = (
            serialization.BestAvailableEncryption(passphrase.encode())
            if passphrase
            else serialization.NoEncryption()
        )
        certificate = self._certify(name, key, days, use)
        path.write_bytes(
            pkcs12.serialize_key_and_certificates(
                b"key", key, certificate, [self.certificate], lock
            )
        )
        return path

    def issue_for_time_stamps(self, folder, days=(-500, 30)):
        """Writes service.key and service.pem."""
        key = rsa.generate_private_key(65537, 2048)
        purpose = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
        certificate = self._certify("Test clock", key, days, "digital_signature", purpose)
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        (folder / "service.pem").write_bytes(certificate.public_bytes(pem))
        (folder / "service.key").write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        )

    def _certify(self, name, key, days, use, purpose=None):
        start, end = (datetime.now(UTC) + timedelta(days=each) for each in days)
        builder = (
            x509.CertificateBuilder(
                named(self.name),
                named(name),
                key.public_key(),
                x509.random_serial_number(),
                start,
                end,
            )
            .add_extension(x509.BasicConstraints(use == "key_cert_sign", None), critical=True)
            .add_extension(x509.KeyUsage(**{each: each == use for each in USES}), critical=True)
        )
        if purpose:
            builder = builder.add_extension(purpose, critical=True)
        return builder.sign(self.key, hashes.SHA256())
