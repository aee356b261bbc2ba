//! Puts a message into an `Any`, and takes it out.

use alloc::format;

use super::Any;
use crate::{Error, Protobuf};

impl Any {
    /// Holds `message`, under the usual URL of its type.
    pub fn pack<M: Protobuf>(message: &M) -> Result<Self, Error> {
        let type_url = format!("type.googleapis.com/{}", M::TYPE.name).into();
        Ok(Self { type_url, value: message.to_protobuf()?, ..Self::default() })
    }

    /// Whether it holds an `M`.
    pub fn is<M: Protobuf>(&self) -> bool {
        self.type_url.rsplit_once('/').is_some_and(|(_, name)| name == M::TYPE.name)
    }

    /// The message that it holds. It is an error if that is no `M`.
    pub fn unpack<M: Protobuf>(&self) -> Result<M, Error> {
        if !self.is::<M>() {
            let url = crate::Excerpt(self.type_url.as_bytes());
            return Err(Error::invalid(format_args!("the Any holds \"{url}\", not a {}", M::TYPE.name)));
        }
        M::from_protobuf(&self.value)
    }
}
