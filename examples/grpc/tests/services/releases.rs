//! What each release generated with the options that need tonic or serde.

use tonic::codegen::BoxStream;
use tonic::{Request, Response, Result, Status, Streaming};

use self::v0_1::service::shop::{Receipt, shop_client, shop_server};
use self::v0_1::types::shop::{Code, Order};
use crate::serve;

#[path = "../../../../releases/0.1/options/frozen"]
pub mod v0_1 {
    pub mod service;
    pub mod types;
}

struct Till;

#[tonic::async_trait]
impl shop_server::Shop for Till {
    type WatchStream = BoxStream<Receipt>;
    type TradeStream = BoxStream<Receipt>;

    async fn buy(&self, request: Request<Order>) -> Result<Response<Receipt>> {
        Ok(Response::new(Receipt { order: Some(request.into_inner()), ..Default::default() }))
    }

    async fn gather(&self, _: Request<Streaming<Order>>) -> Result<Response<Receipt>> {
        Err(Status::unimplemented("gather"))
    }

    async fn watch(&self, _: Request<Order>) -> Result<Response<Self::WatchStream>> {
        Err(Status::unimplemented("watch"))
    }

    async fn trade(&self, _: Request<Streaming<Order>>) -> Result<Response<Self::TradeStream>> {
        Err(Status::unimplemented("trade"))
    }
}

#[tokio::test]
async fn an_order_of_0_1_passes_through_serde_and_a_call() {
    let order = Order { codes: Some(vec![Code { digits: [7; 40] }]), ..Default::default() };
    let copy: Order = serde_json::from_value(serde_json::to_value(&order).unwrap()).unwrap();
    let mut client = shop_client::ShopClient::new(serve(shop_server::ShopServer::new(Till)).await);
    assert_eq!(client.buy(copy).await.unwrap().into_inner().order, Some(order));
}
