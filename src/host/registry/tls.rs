//! TLS that trusts what a node would: the system's roots, a CA file, or anything from an insecure registry.
//!
//! ureq's own takes either the system's roots or a file's, and turns down a registry whose certificate is its own CA.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, InvalidMessage, SignatureScheme,
    StreamOwned,
};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

use super::RegistryOptions;
use crate::analysis::pull::{Outcome, TlsFault};

#[derive(Clone, Debug)]
pub(super) struct Tls {
    verifying: Arc<ClientConfig>,
    trusting: Arc<ClientConfig>,
    insecure_registries: Vec<String>,
}

impl Tls {
    pub fn new(options: &RegistryOptions) -> Result<Self, String> {
        let authorities = options.ca_file.as_deref().map(read_authorities).transpose()?.unwrap_or_default();
        let config = |trust| client_config(trust).map_err(|error| format!("cannot set up TLS: {error}"));
        Ok(Self {
            verifying: config(Trust::Roots { authorities, system: OnceLock::new() })?,
            trusting: config(Trust::Anything)?,
            insecure_registries: options.insecure_registries.clone(),
        })
    }

    pub fn is_insecure(&self, address: &str) -> bool {
        self.insecure_registries.iter().any(|registry| registry.eq_ignore_ascii_case(address))
    }
}

fn read_authorities(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let pem = std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let certificates = CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().ok();
    certificates.filter(|read| !read.is_empty()).ok_or_else(|| format!("{} holds no PEM certificate", file.display()))
}

fn client_config(trust: Trust) -> Result<Arc<ClientConfig>, rustls::Error> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without CMake on every platform")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let verifier = Arc::new(Verifier { trust, provider });
    Ok(Arc::new(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth()))
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    provider: Arc<CryptoProvider>,
}

#[derive(Debug)]
enum Trust {
    Roots {
        authorities: Vec<CertificateDer<'static>>,
        /// Loaded with the first certificate, so that plain HTTP works on a system without roots.
        system: OnceLock<Result<rustls_platform_verifier::Verifier, rustls::Error>>,
    },
    Anything,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Trust::Roots { authorities, system } = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let system = system.get_or_init(|| {
            rustls_platform_verifier::Verifier::new_with_extra_roots(authorities.clone(), self.provider.clone())
        });
        match system.as_ref().map_err(Clone::clone)?.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // Its dates have been checked by then, and its name has not.
            Err(error) if is_own_authority(&error) && authorities.contains(leaf) => {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, leaf, signed, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, leaf, signed, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

/// What `openssl req -x509` makes.
fn is_own_authority(error: &rustls::Error) -> bool {
    matches!(error, rustls::Error::InvalidCertificate(CertificateError::Other(other))
        if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)))
}

pub(super) fn classify(error: &rustls::Error) -> Outcome {
    use CertificateError::*;
    Outcome::Tls(match error {
        rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType) => return Outcome::PlainHttp,
        rustls::Error::InvalidCertificate(fault) => match fault {
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => TlsFault::Expired,
            NotValidForName | NotValidForNameContext { .. } => TlsFault::WrongName,
            _ if *fault == UnknownIssuer || is_own_authority(error) => TlsFault::UnknownAuthority,
            _ => TlsFault::Other(error.to_string()),
        },
        _ => TlsFault::Other(error.to_string()),
    })
}

impl<Plain: Transport> Connector<Plain> for Tls {
    type Out = Either<Plain, Encrypted>;

    fn connect(&self, details: &ConnectionDetails<'_>, plain: Option<Plain>) -> Result<Option<Self::Out>, ureq::Error> {
        let (plain, address) = match (plain, details.uri.authority()) {
            (Some(plain), Some(address)) if details.needs_tls() => (plain, address),
            (plain, _) => return Ok(plain.map(Either::A)),
        };
        let config = if self.is_insecure(address.as_str()) { &self.trusting } else { &self.verifying };
        let name = ServerName::try_from(address.host().trim_matches(['[', ']']).to_owned());
        let connection = ClientConnection::new(config.clone(), name.map_err(|_| ureq::Error::Tls("bad host name"))?)?;
        let socket = TransportAdapter::new(Box::new(plain) as Box<dyn Transport>, details.current_time.clone());
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(Encrypted { buffers, stream: StreamOwned::new(connection, socket) })))
    }
}

/// The handshake happens with the first write.
pub(super) struct Encrypted {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl Transport for Encrypted {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let received = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(received);
        Ok(received > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl std::fmt::Debug for Encrypted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Encrypted").finish_non_exhaustive()
    }
}
