//! Services.

use super::FileLinker;
use crate::diagnostic::Result;
use crate::model::{Method, Service, Visibility};
use crate::proto::options::Target;
use crate::proto::symbols::Kind;
use crate::proto::tree;

impl FileLinker<'_> {
    pub(super) fn service(&mut self, tree::Service { mut item, mut methods }: tree::Service) -> Result<()> {
        let (inner, _) = self.declare(&mut item, (Target::Service, Kind::Service), self.top)?;
        let scope = self.scope(&item, self.top, Visibility::Unstated)?;
        // All come first, because a method hides a message of its name from the other methods too.
        for method in &mut methods {
            self.declare(&mut method.item, (Target::Method, Kind::Method), inner)?;
        }
        let link = |tree::Method { item, request, response }| {
            Ok(Method {
                item,
                request: self.resolve_message(inner.symbol, &request.message)?,
                response: self.resolve_message(inner.symbol, &response.message)?,
                client_streams: request.streams,
                server_streams: response.streams,
            })
        };
        let methods = methods.into_iter().map(link).collect::<Result<_>>()?;
        self.model.services.push(Service { item, scope, methods });
        Ok(())
    }
}
