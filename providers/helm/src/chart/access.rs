//! What a release says about getting its chart, besides where that is.

/// Not `Debug`: it holds passwords.
#[derive(Clone, Copy, Default)]
pub(crate) struct Access<'a> {
    pub(crate) username: Option<&'a str>,
    pub(crate) password: Option<&'a str>,
    pub(crate) ca_file: Option<&'a str>,
    pub(crate) cert_file: Option<&'a str>,
    pub(crate) key_file: Option<&'a str>,
    /// Send the credentials to other hosts than the repository's too.
    pub(crate) pass_credentials: bool,
    /// With no version given, pre-releases count too.
    pub(crate) devel: bool,
    pub(crate) dependency_update: bool,
    /// The chart must be signed by one of the keys in this file. Empty for helm's default file.
    pub(crate) keyring: Option<&'a str>,
    pub(crate) registries: &'a [Registry],
}

/// An OCI registry that the provider has credentials for.
pub(crate) struct Registry {
    pub(crate) url: String,
    pub(crate) username: String,
    pub(crate) password: String,
}
