//! What a release says about getting its chart, besides where that is.

use url::Url;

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

impl<'a> Access<'a> {
    /// The release's own user name and password.
    pub(super) fn login(&self) -> Option<(&'a str, &'a str)> {
        let login = (self.username.unwrap_or_default(), self.password.unwrap_or_default());
        Some(login).filter(|login| *login != ("", ""))
    }

    /// The release's own login, or else the provider's for the registry of `reference`.
    pub(super) fn registry_login(&self, reference: &Url) -> Option<(&'a str, &'a str)> {
        let listed = self.registries.iter().find(|registry| registry.serves(reference));
        self.login().or(listed.map(|registry| (&*registry.username, &*registry.password)))
    }

    /// A chart names its dependencies' hosts, so they are other hosts than the repository's.
    pub(super) fn for_dependencies(self) -> Self {
        Self {
            username: self.username.filter(|_| self.pass_credentials),
            password: self.password.filter(|_| self.pass_credentials),
            devel: false,
            keyring: None,
            ..self
        }
    }
}

impl Registry {
    /// Its URL may have any scheme or none, and a path.
    fn serves(&self, reference: &Url) -> bool {
        let address = self.url.split_once("://").map_or(&*self.url, |(_, address)| address);
        address.split('/').next().is_some_and(|own| own.eq_ignore_ascii_case(reference.authority()))
    }
}
