//! The options of the generator that need tonic or serde.

use tonic::{Request, Response, Result};

use self::service::shop::{shop_client, shop_server};
use self::types::shop::{Code, Order, Receipt};
use crate::serve;

mod types {
    triwire::include_schema!("shop.fbs");
}

mod service {
    triwire::include_schema!("shop_service.fbs");
}

struct Till;

#[tonic::async_trait]
impl shop_server::Shop for Till {
    async fn buy(&self, request: Request<Order>) -> Result<Response<Receipt>> {
        Ok(Response::new(Receipt { order: Some(request.into_inner()), ..Default::default() }))
    }
}

#[tokio::test]
async fn an_order_passes_through_serde_and_a_service_that_is_generated_apart() {
    let order = Order {
        constructor: Some(String::from("Ada")),
        codes: Some(vec![Code { digits: [7; 40] }]),
        ..Default::default()
    };
    let mut json = serde_json::to_value(&order).unwrap();
    assert_eq!(json["codes"][0]["digits"], serde_json::json!(vec![7; 40]));
    let copy: Order = serde_json::from_value(json.clone()).unwrap();
    let mut client = shop_client::ShopClient::new(serve(shop_server::ShopServer::new(Till)).await);
    assert_eq!(client.buy(copy).await.unwrap().into_inner().order, Some(order));

    json["codes"][0]["digits"] = serde_json::json!(vec![7; 39]);
    assert!(serde_json::from_value::<Order>(json).unwrap_err().to_string().contains("40 elements"));
}
