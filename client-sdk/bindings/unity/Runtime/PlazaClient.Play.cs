using System.Collections.Generic;
using UnityEngine;
using static Plaza.Native;

namespace Plaza
{
    // The park's bodies, as in play.h. A deed throws if the client can tell that the server would not allow it.
    public sealed unsafe partial class PlazaClient
    {
        // ---- Drawing bodies

        public void GetBodies(List<ShownBody> bodies) =>
            Lists<ShownBody>.Fill(bodies, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_bodies(client, items, capacity, sizeof(ShownBody)));

        public bool TryGetBody(PlazaId id, out ShownBody body)
        {
            body = default(ShownBody);
            fixed (ShownBody* to = &body) return plaza_client_get_body(Handle, id.Value, to, sizeof(ShownBody)) != 0;
        }

        public bool TryGetBodyInfo(PlazaId id, out BodyInfo info)
        {
            info = default(BodyInfo);
            fixed (BodyInfo* to = &info) return plaza_client_get_body_info(Handle, id.Value, to, sizeof(BodyInfo)) != 0;
        }

        /// <summary>Three corners for each triangle of a body's surface, wound for a Mesh. None until ParkComplete.</summary>
        public void GetBodyTriangles(PlazaId body, List<Vector3> corners)
        {
            Lists<Vector3>.Fill(corners, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_body_triangles(client, id, items, capacity), body.Value);
            for (int i = 0; i < corners.Count; i++)
                corners[i] = Axes.ToUnity(new Vec3 { x = corners[i].x, y = corners[i].y, z = corners[i].z });
            for (int i = 0; i < corners.Count; i += 3) corners.Reverse(i, 3);
        }

        // ---- Playing. Walking into a body pushes it.

        /// <summary>The nearest body within reach that is free for any of these uses, or None.</summary>
        public PlazaId BodyInReach(BodyUses uses) => new PlazaId(plaza_client_body_in_reach(Handle, uses));

        /// <summary>A body gets as much of the velocity as its mass allows: up to 20 m/s and 60 N s.</summary>
        public void Kick(PlazaId body, Vector3 velocity)
        {
            Error error;
            Error.Check(plaza_client_kick(Handle, body.Value, Axes.ToPlaza(velocity), &error), &error);
        }

        public void Grab(PlazaId body)
        {
            Error error;
            Error.Check(plaza_client_grab(Handle, body.Value, &error), &error);
        }

        /// <summary>Lets go of what the avatar holds, with up to 15 m/s and 120 N s. Without a velocity it drops it.</summary>
        public void Throw(Vector3 velocity = default(Vector3))
        {
            Error error;
            Error.Check(plaza_client_throw(Handle, Axes.ToPlaza(velocity), &error), &error);
        }

        /// <summary>Takes the first free seat. StanceChanged follows.</summary>
        public void Board(PlazaId body)
        {
            Error error;
            Error.Check(plaza_client_board(Handle, body.Value, &error), &error);
        }

        public void LeaveSeat()
        {
            Error error;
            Error.Check(plaza_client_leave_seat(Handle, &error), &error);
        }

        /// <summary>
        /// For whoever has a kart's first seat, until the next call. The throttle is from -1 to 1, the steering from -1 for
        /// left to 1 for right, and the brakes from 0 to 1.
        /// </summary>
        public void SetControls(float throttle, float steer, float brake = 0, float handbrake = 0)
        {
            var controls = new VehicleInput { throttle = throttle, steer = steer, brake = brake, handbrake = handbrake };
            Error error;
            Error.Check(plaza_client_set_controls(Handle, &controls, &error), &error);
        }

        /// <summary>Of the client's own avatar or of one that is shown.</summary>
        public bool TryGetStance(PlazaId avatar, out Stance stance)
        {
            stance = default(Stance);
            fixed (Stance* to = &stance) return plaza_client_get_stance(Handle, avatar.Value, to, sizeof(Stance)) != 0;
        }
    }
}
