//! A method for each kind of call.

use std::pin::Pin;

use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Result, Status, Streaming};

use super::words::tally_server::Tally;
use super::words::{Text, Total};

/// Counts words and their letters.
#[derive(Debug)]
pub struct Counter;

type Responses<M> = Pin<Box<dyn Stream<Item = Result<M>> + Send>>;

#[tonic::async_trait]
impl Tally for Counter {
    async fn count(&self, request: Request<Text>) -> Result<Response<Total>> {
        let mut total = Total::default();
        add(&mut total, request.get_ref())?;
        Ok(Response::new(total))
    }

    type SplitStream = Responses<Text>;

    async fn split(&self, request: Request<Text>) -> Result<Response<Self::SplitStream>> {
        let text = |word: &str| Ok(Text { content: Some(word.into()), ..Default::default() });
        let texts: Vec<_> = words(request.get_ref())?.map(text).collect();
        Ok(Response::new(Box::pin(tokio_stream::iter(texts))))
    }

    async fn sum(&self, request: Request<Streaming<Text>>) -> Result<Response<Total>> {
        let (mut texts, mut total) = (request.into_inner(), Total::default());
        while let Some(text) = texts.message().await? {
            add(&mut total, &text)?;
        }
        Ok(Response::new(total))
    }

    type FollowStream = Responses<Total>;

    async fn follow(&self, request: Request<Streaming<Text>>) -> Result<Response<Self::FollowStream>> {
        let mut total = Total::default();
        let totals = request.into_inner().map(move |text| add(&mut total, &text?).map(|()| total.clone()));
        Ok(Response::new(Box::pin(totals)))
    }
}

fn words(text: &Text) -> Result<impl Iterator<Item = &str>> {
    let content = text.content.as_ref().ok_or_else(|| Status::invalid_argument("the text has no content"))?;
    Ok(content.split_whitespace())
}

fn add(total: &mut Total, text: &Text) -> Result<()> {
    for word in words(text)? {
        total.words = total.words.saturating_add(1);
        total.letters = total.letters.saturating_add(word.chars().count() as u32);
    }
    Ok(())
}
