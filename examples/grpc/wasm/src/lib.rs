//! Calls the example's server through any transport, such as one for gRPC-Web in a browser.

use tonic::client::GrpcService;
use tonic::codegen::{Body, StdError};

use self::words::Text;
use self::words::tally_client::TallyClient;

triwire::include_schema!("words.proto");

/// The number of words in `content`.
pub async fn count<T>(transport: T, content: &str) -> tonic::Result<u32>
where
    T: GrpcService<tonic::body::Body, ResponseBody: Body<Error: Into<StdError>> + Send + 'static>,
{
    let text = Text { content: Some(content.into()), ..Default::default() };
    Ok(TallyClient::new(transport).count(text).await?.get_ref().words)
}
