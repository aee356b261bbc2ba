//! Takes orders by gRPC and as JSON, on one port. docs/migrating.md goes through it.

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router, extract};
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Result, Status};

use self::shop::orders_server::{self, Orders, OrdersServer};
use self::shop::{Order, OrderId, State};

triwire::include_schema!("shop.proto");

/// The orders, in the order of their ids.
#[derive(Clone, Default)]
struct Shop(Arc<Mutex<Vec<Order>>>);

impl Shop {
    fn add(&self, mut order: Order) -> Result<Order, String> {
        if order.state != State::UNSPECIFIED {
            return Err(format!("the order is {} already", order.state));
        }
        let mut orders = self.0.lock().unwrap();
        order.id = orders.len() as u64 + 1;
        order.state = State::PLACED;
        order.placed_at = Some(SystemTime::now().into());
        orders.push(order.clone());
        Ok(order)
    }
}

#[tonic::async_trait]
impl Orders for Shop {
    async fn place(&self, request: Request<Order>) -> Result<Response<Order>> {
        self.add(request.into_inner()).map(Response::new).map_err(Status::invalid_argument)
    }

    async fn get(&self, request: Request<OrderId>) -> Result<Response<Order>> {
        let found = self.0.lock().unwrap().iter().find(|order| order.id == request.get_ref().id).cloned();
        found.map(Response::new).ok_or_else(|| Status::not_found("there is no such order"))
    }
}

#[derive(serde::Serialize)]
struct Listing {
    count: usize,
    orders: Vec<Order>,
}

type Shared = extract::State<Shop>;

async fn list(shop: Shared) -> Json<Listing> {
    let orders = shop.0.0.lock().unwrap().clone();
    Json(Listing { count: orders.len(), orders })
}

async fn place(shop: Shared, Json(order): Json<Order>) -> Result<Json<Order>, (StatusCode, String)> {
    shop.add(order).map(Json).map_err(|cause| (StatusCode::BAD_REQUEST, cause))
}

/// Serves an empty shop.
pub async fn serve(incoming: TcpIncoming) -> Result<(), Box<dyn Error + Send + Sync>> {
    let shop = Shop::default();
    let json = Router::new().route("/orders", get(list).post(place)).with_state(shop.clone());
    let reflection = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(orders_server::DESCRIPTOR.bytes())
        .build_v1()?;
    let routes = Routes::from(json).add_service(OrdersServer::new(shop)).add_service(reflection);
    Ok(Server::builder().accept_http1(true).add_routes(routes).serve_with_incoming(incoming).await?)
}
