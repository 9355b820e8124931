using System.Collections.Generic;
using static Plaza.Native;

namespace Plaza
{
    // Park life, as in life.h. A method that returns a ulong asks the server: exactly one Reply with that number follows.
    public sealed unsafe partial class PlazaClient
    {
        // ---- Attributes

        /// <summary>Of an avatar in view, a prop, a venue or the park.</summary>
        public void GetAttributes(PlazaId holder, List<Field> fields) =>
            Lists<Field>.Fill(fields, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_attributes(client, id, items, capacity), holder.Value);

        public bool TryGetAttribute(PlazaId holder, string key, out Field field)
        {
            byte* text = stackalloc byte[Field.KeySize];
            Utf8.Write(key, text, Field.KeySize);
            field = default(Field);
            fixed (Field* to = &field) return plaza_client_get_attribute(Handle, holder.Value, text, to) != 0;
        }

        /// <summary>The version rises with each change that this client is told of.</summary>
        public uint GetAttributesVersion(PlazaId holder) => plaza_client_attributes_version(Handle, holder.Value);

        /// <summary>Sets attributes of the client's own avatar, such as "outfit.0".</summary>
        public ulong SetAttributes(params Field[] fields)
        {
            Error error;
            ulong request;
            fixed (Field* list = fields)
                Error.Check(plaza_client_set_attributes(Handle, list, fields?.Length ?? 0, &request, &error), &error);
            return request;
        }

        // ---- Actions

        /// <summary>The client's own avatar plays it at once, and stops again if the server refuses.</summary>
        public ulong Act(AvatarAction action)
        {
            Error error;
            ulong request;
            Error.Check(plaza_client_act(Handle, &action, sizeof(AvatarAction), &request, &error), &error);
            return request;
        }

        /// <summary>What an avatar is playing at the moment that is shown of it.</summary>
        public bool TryGetAction(PlazaId avatar, out AvatarAction action)
        {
            action = default(AvatarAction);
            fixed (AvatarAction* to = &action)
                return plaza_client_get_action(Handle, avatar.Value, to, sizeof(AvatarAction)) != 0;
        }

        /// <summary>Plays the action "teleport", and then moves the avatar to the venue with this index.</summary>
        public ulong Travel(int venue)
        {
            Error error;
            ulong request;
            Error.Check(plaza_client_travel(Handle, venue, &request, &error), &error);
            return request;
        }

        // ---- Props and venues

        public void GetProps(List<Prop> props) =>
            Lists<Prop>.Fill(props, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_props(client, items, capacity, sizeof(Prop)));

        public bool TryGetProp(PlazaId id, out Prop prop)
        {
            prop = default(Prop);
            fixed (Prop* to = &prop) return plaza_client_get_prop(Handle, id.Value, to, sizeof(Prop)) != 0;
        }

        /// <summary>False if the park's rules have not set that venue up.</summary>
        public bool TryGetVenueState(int venue, out VenueState state)
        {
            state = default(VenueState);
            fixed (VenueState* to = &state) return plaza_client_get_venue_state(Handle, venue, to, sizeof(VenueState)) != 0;
        }

        // ---- Interactions and requests. The park's rules define their names and fields.

        /// <summary>The avatars and props that the client can interact with, nearest first.</summary>
        public void GetReachable(List<PlazaId> ids) =>
            Lists<PlazaId>.Fill(ids, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_reachable(client, items, capacity));

        /// <summary>An interaction that needs consent is an offer, and its reply waits for the answer.</summary>
        public ulong Interact(PlazaId target, string name, params Field[] fields)
        {
            byte* text = stackalloc byte[Field.KeySize];
            Utf8.Write(name, text, Field.KeySize);
            Error error;
            ulong request;
            fixed (Field* list = fields)
                Error.Check(plaza_client_interact(Handle, target.Value, text, list, fields?.Length ?? 0, &request, &error), &error);
            return request;
        }

        /// <summary>Takes the number of an event Offer.</summary>
        public ulong Answer(ulong offer, bool accept)
        {
            Error error;
            ulong request;
            Error.Check(plaza_client_answer(Handle, offer, accept ? 1 : 0, &request, &error), &error);
            return request;
        }

        /// <summary>Takes the number that <see cref="Interact"/> gave.</summary>
        public ulong Withdraw(ulong offerRequest)
        {
            Error error;
            ulong request;
            Error.Check(plaza_client_withdraw(Handle, offerRequest, &request, &error), &error);
            return request;
        }

        public ulong Request(string name, params Field[] fields)
        {
            byte* text = stackalloc byte[Field.KeySize];
            Utf8.Write(name, text, Field.KeySize);
            Error error;
            ulong request;
            fixed (Field* list = fields)
                Error.Check(plaza_client_request(Handle, text, list, fields?.Length ?? 0, &request, &error), &error);
            return request;
        }

        // ---- Messages and contacts

        /// <summary>A direct message goes to an avatar or a contact. The speaker gets no copy.</summary>
        public ulong Say(string text, SayScope scope = SayScope.Nearby, PlazaId to = default(PlazaId))
        {
            Error error;
            ulong request;
            fixed (byte* bytes = Utf8.Encode(text ?? ""))
                Error.Check(plaza_client_say(Handle, scope, to.Value, bytes, &request, &error), &error);
            return request;
        }

        /// <summary>Pins or blocks an avatar or a contact. That is kept in the account.</summary>
        public ulong Relate(PlazaId target, RelationKind kind)
        {
            Error error;
            ulong request;
            Error.Check(plaza_client_relate(Handle, target.Value, kind, &request, &error), &error);
            return request;
        }

        public void GetRelations(List<Relation> relations) =>
            Lists<Relation>.Fill(relations, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_relations(client, items, capacity, sizeof(Relation)));

        // ---- The account, from the event AccountReady on

        public void GetHoldings(List<Holding> holdings) =>
            Lists<Holding>.Fill(holdings, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_holdings(client, items, capacity, sizeof(Holding)));

        public long Count(HoldingKind kind, string name)
        {
            byte* text = stackalloc byte[Field.KeySize];
            Utf8.Write(name, text, Field.KeySize);
            return plaza_client_count(Handle, kind, text);
        }
    }
}
