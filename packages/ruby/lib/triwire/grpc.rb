# frozen_string_literal: true

module Triwire
  # Lets the services and stubs of the grpc gem send a plain Hash. That gem marshals a message by its class,
  # so this has it use the type that the `rpc` declares. A call that declares no Type is left as it is.
  module Grpc
    # For GRPC::RpcDesc, which describes one call of a service.
    module Description
      # The gem asks for this on both sides, and does not say which. A stub keeps it.
      def marshal_proc
        marshaller(input, super)
      end

      def run_server_method(call, *)
        if declared(input) || declared(output)
          by_class = method(:marshal_proc).super_method.call
          call.extend(Replies).marshal_replies_with(marshaller(output, by_class))
        end
        super
      end

      private

      def declared(side)
        type = side.is_a?(::GRPC::RpcDesc::Stream) ? side.type : side
        type if type.is_a?(Type)
      end

      def marshaller(side, by_class)
        type = declared(side) or return by_class
        lambda do |message|
          message.class.respond_to?(marshal_method) ? by_class.call(message) : type.encode(message)
        end
      end
    end

    # For the GRPC::ActiveCall of a server.
    module Replies
      def marshal_replies_with(marshal)
        @marshal = marshal
      end

      # The gem counts the headers as sent before it marshals, so after an error there its client would
      # wait for them forever.
      def server_unary_response(reply, **)
        bytes = @marshal.call(reply)
        @marshal = ->(_) { bytes }
        super
      end
    end

    def self.install
      ::GRPC::RpcDesc.prepend(Description) if defined?(::GRPC::RpcDesc)
    end
  end
  private_constant :Grpc
end
