// Bodies and granted movement through the binding, with the rules' commands given over HTTP.
using System;
using System.Collections.Generic;
using Plaza;
using UnityEngine;
using static Stage;

static class Games
{
    static readonly Vector3 Right = new Vector3(1, 0, 0), Forward = new Vector3(0, 0, 1);

    static ShownBody Shown(Actor actor, PlazaId id) => actor.Client.TryGetBody(id, out ShownBody body) ? body : default(ShownBody);
    static Stance StanceOf(Actor actor) => actor.Client.TryGetStance(actor.Id, out Stance stance) ? stance : default(Stance);

    static PlazaId Spawn(Actor actor, string body, BodyUses use)
    {
        Admin("body", body);
        Until("the body to be in reach", () => actor.Client.BodyInReach(use) != PlazaId.None);
        return actor.Client.BodyInReach(use);
    }

    static void ABallIsCarriedAndKickedToTheRight(Actor cy)
    {
        PlazaId ball = Spawn(cy, "{'name': 'Bål', 'model': 'ball', 'shape': 'sphere', 'radius': 0.2, 'mass': 1, 'center': [-3.8, 0.2, 6]}",
            BodyUses.Carry);
        Check(cy.Client.TryGetBodyInfo(ball, out BodyInfo info), "the ball is unknown");
        Equal($"{ball.Kind} {info.Name} {info.Model} {info.Form} {info.Mass}", "Body Bål ball Sphere 1");
        Near(Shown(cy, ball).Position, 3.8f, 0.2f, 6);
        var corners = new List<Vector3>();
        cy.Client.GetBodyTriangles(ball, corners);
        Vector3 outward = Vector3.Cross(corners[301] - corners[300], corners[302] - corners[300]);
        Check((corners[300] + outward).magnitude > corners[300].magnitude, "the triangles face inward");

        cy.Client.Grab(ball);
        Until("the server to agree", () => Admin("get", "{'body': 'Bål'}").Contains("\"holder\":\"cy\""));
        Equal(StanceOf(cy).Held, ball);
        cy.Client.Throw();
        Until("the ball to land", () => Shown(cy, ball).Position.y < 0.25f && cy.Client.BodyInReach(BodyUses.Kick) == ball);
        cy.Client.Kick(ball, Right * 6);
        Until("the ball to roll right", () => Shown(cy, ball).Position.x > 5.5f && Shown(cy, ball).AngularVelocity.z < -1);
        Refused(Status.OutOfReach, "reach", () => cy.Client.Grab(ball));
        Admin("remove", "{'body': 'Bål'}");
        Check(!cy.Await(EventKind.BodyRemoved).Event.Broke, "the ball broke");
    }

    static void AKartTurnsRight(Actor cy)
    {
        PlazaId kart = Spawn(cy, "{'name': 'kart', 'shape': 'kart', 'center': [-4.3, 0, 6]}", BodyUses.Board);
        cy.Client.Board(kart);
        Equal(cy.Await(EventKind.StanceChanged).Event.Stance, StanceKind.Seated);
        Equal(StanceOf(cy).SeatOf, kart);
        cy.Client.SetControls(0.3f, 1);
        Until("the kart to turn right", () => (Shown(cy, kart).Rotation * Forward).x > 0.5f && Shown(cy, kart).SteerAngle > 5);
        Check(cy.Client.TryGetBodyInfo(kart, out BodyInfo info) && info.IsSeatTaken(0) && !info.IsSeatTaken(1), "other seats are taken");
        cy.Client.LeaveSeat();
        Equal(cy.Await(EventKind.StanceChanged).Event.Stance, StanceKind.OnFoot);
        Admin("remove", "{'body': 'kart'}");
    }

    static void GrantsArrive(Actor cy)
    {
        Admin("launch", "{'account': 'cy', 'velocity': [1, 5, 0]}");
        cy.Await(EventKind.Launched);
        Near(cy.Client.Launch, -1, 5, 0);
        Admin("solid", "{'name': 'door', 'center': [0, 9, 0], 'size': [1, 1, 1], 'key': 'gold'}");
        Admin("movement", "{'account': 'cy', 'mode': 'fly', 'scale': 2, 'keys': ['gold']}");
        Until("the grant", () => cy.Client.Movement.Mode == MovementMode.Fly);
        Check(cy.Client.Movement.Scale == 2 && cy.Client.Movement.HasKey(1) && !cy.Client.Movement.HasKey(2), "the grant is another");
    }

    public static void Play()
    {
        Actor cy = Join("cy", "Cy", 3, 6);
        ABallIsCarriedAndKickedToTheRight(cy);
        AKartTurnsRight(cy);
        GrantsArrive(cy);
    }
}
