// The binding and its sample, against a real server with the festival's rules.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Plaza;
using Plaza.Samples;
using UnityEngine;
using static Stage;

static class Visits
{
    const string AdasName = "Åda 祭り 🎆";
    static readonly Vector3 Right = new Vector3(1, 0, 0), Up = new Vector3(0, 1, 0), Forward = new Vector3(0, 0, 1);
    static readonly string[] RigFiles = { "client-sdk/rigs/body.json", "client-sdk/rigs/ponytail.json" };
    static Actor ada, ben;

    static PlazaRig LoadRig() => new PlazaRig(Array.ConvertAll(RigFiles, File.ReadAllBytes));

    static void Send(PlazaVisitor visitor, string message) =>
        typeof(PlazaVisitor).GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(visitor, null);

    static void NamesAndMessagesOutsideAsciiArriveWhole()
    {
        ben.Await(EventKind.AvatarProfile, each => each.Subject == ada.Id);
        Equal(ben.Client.GetName(ada.Id), AdasName);
        Equal(ben.Client.GetOutfit(ada.Id, 1), "浴衣/藍");
        Equal(ben.Client.GetOutfit(ada.Id, 2), "");
        Equal(ben.Client.GetName(new PlazaId(12345)), null);
        Check(Admin("people?account=ada").Contains(AdasName), "the server has another name");

        string text = string.Concat(Enumerable.Repeat("こんばんは🏮", 20));
        ada.Reply(ada.Client.Say(text, SayScope.Direct, ben.Id));
        Heard message = ben.Await(EventKind.Message);
        Equal(message.Text, text);
        Equal(message.Sender, AdasName);
        Equal(message.Event.Scope, SayScope.Direct);
    }

    static void ASwapNeedsConsentAndMovesBothCards()
    {
        Admin("grant", "{'account': 'ada', 'items': {'fox': 10}, 'key': 'foxes'}");
        Admin("grant", "{'account': 'ben', 'items': {'moon': 10}, 'key': 'moons'}");
        Func<Actor, string, long> count = (actor, card) => actor.Client.Count(HoldingKind.Item, card);
        Func<Actor, long> cards = actor =>
        {
            var holdings = new List<Holding>();
            actor.Client.GetHoldings(holdings);
            return holdings.Where(each => each.Kind == HoldingKind.Item).Sum(each => each.Count);
        };
        Until("the welcome and the grants", () => cards(ada) == 13 && cards(ben) == 13);
        long foxes = count(ben, "fox"), moons = count(ada, "moon");
        ada.Await(EventKind.ReachEntered, each => each.Subject == ben.Id);
        var reachable = new List<PlazaId>();
        ada.Client.GetReachable(reachable);
        Check(reachable.Contains(ben.Id), "Ben is out of reach");

        ulong request = ada.Client.Interact(ben.Id, "swap", new Field("give", "fox"), new Field("take", "moon"));
        Heard offer = ben.Await(EventKind.Offer);
        Equal(offer.Name + " " + string.Join(" ", offer.Fields.Select(each => $"{each.Key}={each.Text}").OrderBy(each => each)),
            "swap give=fox take=moon");
        ben.Reply(ben.Client.Answer(offer.Event.Number, true));
        ada.Reply(request);
        Equal(count(ben, "fox"), foxes + 1);
        Equal(count(ada, "moon"), moons + 1);
        Check(ada.Reply(ada.Client.Request("no_such_thing"), Status.Argument).Text.Contains("no_such_thing"), "no cause");
    }

    static void ActionsAttributesAndRelationsArrive()
    {
        ada.Reply(ada.Client.Act(new AvatarAction("dance") { Target = ben.Id, Priority = 7 }));
        var action = default(AvatarAction);
        Until("the dance", () => ben.Client.TryGetAction(ada.Id, out action));
        Check(action.Name == "dance" && action.Target == ben.Id && action.Priority == 7, "it is another action");

        ada.Reply(ada.Client.SetAttributes(new Field("expression", "blush")));
        Until("the blush", () => ben.Client.TryGetAttribute(ada.Id, "expression", out Field seen) && seen.Text == "blush");

        ben.Reply(ben.Client.Relate(ada.Id, RelationKind.Pinned));
        var relations = new List<Relation>();
        Until("the pin", () => { ben.Client.GetRelations(relations); return relations.Count == 1; });
        Check(relations[0].Name == AdasName && relations[0].Kind == RelationKind.Pinned, "it is another relation");
    }

    // In festival.json, Information is at [-14, 0, 80] and faces +X, and its booth is 5 by 3 by 3, 1.5 m behind that.
    static void TheParkIsMirroredLikeAnImportedGltf()
    {
        Park park = ada.Client.Park;
        Equal(park.Info.Name, "Festival");
        Check(park.TryGetVenue(1, out Venue venue) && venue.Name == "Information", "the second venue is another");
        Near(venue.Position, 14, 0, 80);
        Near(venue.Yaw, -90, 0.01f);
        Near(venue.Rotation * Forward, -1, 0, 0);
        Check(!park.TryGetVenue(park.Info.VenueCount, out venue) && !park.TryGetVenue(-1, out venue), "a venue too many");

        Check(park.Cast(new Vector3(0, 2, 80), new Vector3(30, 2, 80), 0, out ParkHit hit), "the ray missed");
        Near(hit.Point, 14, 2, 80);
        Near(hit.Normal, -1, 0, 0);
        Check(park.TryGetFixture(hit.Fixture, out Fixture booth) && booth.Venue == 1, "the ray hit another venue");
        Near(booth.Bounds.center, 15.5f, 1.5f, 80);
        Near(booth.Bounds.size, 3, 3, 5);

        var eye = default(Field);
        Until("the viewpoint", () => ada.Client.TryGetAttribute(PlazaId.OfVenue(1), "eye", out eye));
        Near(eye.Vector, 2, 5, 80);
        Near(new Field("there", eye.Vector).Vector, 2, 5, 80);
        Check(ada.Client.TryGetVenueState(1, out VenueState state) && state.Teleport, "the venue has no state");
        var props = new List<Prop>();
        Until("every chest", () => { ada.Client.GetProps(props); return props.Count == park.Info.VenueCount; });
        Prop chest = props.Single(each => each.Name == "Information");
        Check(chest.Model == "props/chest" && chest.Position.x > 5, $"the chest is at {chest.Position}");
        Near(chest.Rotation * Forward, -1, 0, 0);
    }

    // In playground.json, the roundabout is at [-18, 0, -2] and turns anticlockwise by 30 degrees a second.
    static void APlatformTurnsTheRightWayRound()
    {
        var guest = new Actor();
        Actors.Add(guest);
        guest.Client.Connect(Setting("PLAYGROUND"));
        guest.Await(EventKind.Ready);
        Park park = guest.Client.Park;
        Check(park.TryGetPlatform(2, out Platform platform) && platform.Name == "Roundabout", "the platform is another");
        Func<float> degrees = () => guest.Client.Info.ServerTimeUs % 12000000 * 30e-6f;
        Until("a turn that differs from its mirror image", () => Math.Abs(degrees() % 180 - 90) < 70);
        Check(park.TryLocatePlatform(2, out Pose pose), "the platform is nowhere");
        Near(pose.position + pose.rotation * new Vector3(18, 0, -2), 18, 0, -2);
        Near(pose.rotation * Forward - Quaternion.AngleAxis(-degrees(), Up) * Forward, 0, 0, 0);
        Check(!park.TryLocatePlatform(0, out pose), "there is a platform 0");
    }

    static void EachSeesTheOtherMoveTheRightWayRound()
    {
        ada.Client.SetInput(Right * 3, 90, user: 0xFEEDBEEF);
        Until("Ada to walk right", () => ben.Sees(ada).Pose.Position.x > 3 && ben.Sees(ada).Velocity.x > 2.5f);
        Near(ben.Sees(ada).Pose.Rotation * Forward, 1, 0, 0, 0.05f);
        Equal(ben.Sees(ada).Pose.User, 0xFEEDBEEF);
        float[] truth = OnServer("ada");
        Check(truth[0] < -2.9f, $"the server has Ada at x = {truth[0]}");
        Near((float)Math.Sin(truth[3]), -1, 0.01f);
        ada.Client.SetInput(default(Vector3), 0);

        ben.Client.SetPose(new AvatarPose(new Vector3(0.75f, 0, 1), -45));
        Until("Ben to step left", () => (ada.Sees(ben).Pose.Position - new Vector3(0.75f, 0, 1)).magnitude < 0.02f &&
                                        (ada.Sees(ben).Pose.Rotation * Forward).x < -0.68f);
        Near(OnServer("ben")[0], -0.75f, 0.02f);
        Near((float)Math.Sin(OnServer("ben")[3]), 0.707f, 0.03f);
    }

    static void HairHangsFromTheHeadAndTrailsBehind()
    {
        using (PlazaRig rig = LoadRig())
        using (var hair = new SecondaryMotion())
        {
            Check(rig.TryGetBone(rig.FindBone("LeftArm"), out int parent, out BonePose arm), "there is no arm");
            Equal(rig.GetBoneName(parent), "Spine1");
            Near(arm.Position, -0.18f, 0.18f, 0);
            Equal(rig.FindBone("Tail"), -1);

            var points = new List<Vector3>();
            var joints = new List<JointPose>();
            var bones = new List<BonePose>();
            int head = rig.FindBone("Head");
            hair.Drive(ben.Client, rig);
            Quaternion tilt = Quaternion.AngleAxis(40, new Vector3(1, 2, 3));
            hair.Animate(ada.Id, new[] { new BonePose(Up * 0.09f, tilt) }, new[] { head });
            hair.Update(1 / 60f);
            hair.GetBones(ada.Id, bones);
            hair.GetPoints(ada.Id, rig.FindStrand("Ponytail"), points);
            Near(points[0] - bones[head].Position - tilt * new Vector3(0, 0.14f, -0.09f), 0, 0, 0, 0.001f);

            // Ben faces +Z and slides to the right, so the air takes his ponytail to the left.
            ben.Client.SetInput(Right * 5, 0);
            Until("the ponytail to trail", () =>
            {
                hair.Drive(ben.Client, rig);
                hair.Update(0.005f);
                hair.GetPoints(ben.Id, 0, points);
                Check(points.Last().x < 0.05f, "the ponytail leads");
                return points.Last().x < -0.05f;
            });
            ben.Client.SetInput(default(Vector3), 0);
            hair.GetJoints(ben.Id, joints);
            Near(bones[head].Rotation * Up - tilt * Up, 0, 0, 0, 0.001f);
            Equal(joints.Count, 8);
        }
    }

    static void ALeftHandStaysOnTheLeft()
    {
        Quaternion tilt = Quaternion.AngleAxis(40, new Vector3(1, 2, 3));
        var sent = new Tracking { Head = new Pose(Up * 1.6f, tilt), LeftHand = new Pose(new Vector3(-0.4f, 1.2f, 0.3f), tilt) };
        sent.SetExpression(7, 0.4f);

        // What C is given, since a mistake in the mirror would cancel out between two clients of this binding.
        GCHandle pin = GCHandle.Alloc(sent, GCHandleType.Pinned);
        var hand = new float[7];
        Marshal.Copy(pin.AddrOfPinnedObject() + (int)Marshal.OffsetOf<Tracking>("leftHand"), hand, 0, hand.Length);
        pin.Free();
        Check(hand.SequenceEqual(new[] { 0.4f, 1.2f, 0.3f, tilt.x, -tilt.y, -tilt.z, tilt.w }), string.Join(", ", hand));

        ada.Client.SetTracking(sent);
        var seen = default(Tracking);
        Until("Ada's hand", () => ben.Sees(ada).Flags.HasFlag(AvatarFlags.Close) && ben.Client.TryGetTracking(ada.Id, out seen));
        Equal(seen.Parts, TrackedParts.Head | TrackedParts.LeftHand | TrackedParts.Face);
        Equal(seen.RightHand, null);
        Near(seen.LeftHand.Value.position, -0.4f, 1.2f, 0.3f);
        Near(seen.Head.Value.rotation * Forward - tilt * Forward, 0, 0, 0);
        Near(seen.GetExpression(7), 0.4f, 0.01f);
        ada.Client.SetTracking(default(Tracking));
        Until("the tracking to end", () => !ben.Client.TryGetTracking(ada.Id, out seen));
    }

    static void FiveFarOffAreFiguresAndOneIsFeatured()
    {
        Actor dee = Join("dee", "Dee", 11, 81);
        for (int i = 0; i < 4; i++) Join($"friend{i}", "Friend", 11, 81);
        ben.Client.SetFarCrowd(100);
        var figures = new List<Figure>();
        var figure = default(Figure);
        Until("a figure where Dee is", () =>
        {
            ben.Client.GetFigures(figures);
            return (figure = figures.Find(each => (each.Position - dee.Client.Pose.Position).magnitude < 4)).Opacity == 1;
        });
        Near(figure.Rotation * Forward - Quaternion.AngleAxis(figure.Yaw, Up) * Forward, 0, 0, 0);
        Check(!ben.Client.TryGetAvatar(dee.Id, out AvatarState avatar), "Dee is in view");

        Admin("feature", "{'account': 'dee'}");
        Until("Dee to perform", () => ben.Sees(dee).Flags.HasFlag(AvatarFlags.Performer));
        Near(ben.Sees(dee).Pose.Position, 11, 0, 81, 0.1f);
        Check(ben.Client.Info.StageDelayMs > ben.Client.Info.SnapshotIntervalMs, "there is no stage delay");
    }

    static void TheServerSharesItsClock()
    {
        Func<long> clock = () => { ben.Update(); return ben.Client.Info.ParkTimeUs / 1000; };
        long before = clock(), ms = long.Parse(Regex.Match(Admin("clock", "{}"), "\"ms\":(\\d+)").Groups[1].Value), after = clock();
        Check(before - 250 < ms && ms < after + 250, $"{ms} is not from {before} to {after}");
    }

    static void AFrameMakesNoGarbage()
    {
        var avatars = new List<AvatarState>(256);
        var joints = new List<JointPose>();
        var points = new List<Vector3>();
        var reachable = new List<PlazaId>(256);
        var figures = new List<Figure>(16);
        var poses = new[] { new BonePose(Up, Quaternion.identity) };
        PlazaClient client = ben.Client;
        PlazaId other = ada.Id;
        using (PlazaRig rig = LoadRig())
        using (var hair = new SecondaryMotion())
        {
            Action frame = () =>
            {
                client.SetInput(default(Vector3), 0);
                client.Update();
                while (client.TryPoll(out PlazaEvent next)) { }
                client.GetAvatars(avatars);
                client.GetFigures(figures);
                client.SetTracking(new Tracking { Head = new Pose(Up, Quaternion.identity) });
                client.TryGetTracking(other, out Tracking tracking);
                client.GetReachable(reachable);
                client.GetName(other);
                client.TryGetAction(other, out AvatarAction action);
                client.TryGetAttribute(other, "expression", out Field expression);
                Check(action.Name == "dance" && expression.Text == "blush", "Ada has changed");
                client.Count(HoldingKind.Item, "fox");
                client.Park.Cast(client.Pose.Position, Up, 0.2f, out ParkHit hit);
                hair.Drive(client, rig);
                hair.SetView(Up, Forward, 180);
                hair.Animate(other, poses);
                hair.Update(0.001f);
                hair.GetJoints(other, joints);
                hair.GetPoints(other, 0, points);
            };
            frame();
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < 200; i++) frame();
            Equal(GC.GetAllocatedBytesForCurrentThread() - before, 0);
            GC.KeepAlive(new byte[100]);
            Check(GC.GetAllocatedBytesForCurrentThread() > before, "this runtime does not count allocations");
        }
    }

    static void TheSampleWalksAndDrawsOthers()
    {
        var visitor = new PlazaVisitor
        {
            address = Setting("ADDRESS"), serverKey = Setting("SERVER_KEY"), ticket = Ticket("cy"),
            rigFiles = Array.ConvertAll(RigFiles, path => new TextAsset(File.ReadAllText(path))),
        };
        Send(visitor, "OnEnable");
        EachFrame = () => Send(visitor, "Update");
        Until("the sample to enter", () => Admin("people?account=cy").Contains("\"inside\":true"));
        Admin("teleport", "{'account': 'cy', 'position': [0, 0, -5]}");
        Until("the sample to draw Ada", () => GameObject.Find(AdasName) != null &&
            (GameObject.Find(AdasName).transform.localPosition - ada.Client.Pose.Position).magnitude < 0.05f);
        Input.Horizontal = 1;
        Until("the sample to walk right", () => OnServer("cy")[0] < -1);
        EachFrame = null;
        Send(visitor, "OnDisable");
        Equal(GameObject.Find(AdasName), null);
    }

    /// <summary>Runs the sample until it is inside, and returns its account.</summary>
    static string VisitAsGuest(string name)
    {
        var visitor = new PlazaVisitor { address = Setting("ADDRESS"), serverKey = Setting("SERVER_KEY"), visitorName = name };
        Send(visitor, "OnEnable");
        EachFrame = () => Send(visitor, "Update");
        Match person = null;
        string pattern = $"\"account\":\"(guest:\\w+)\",\"name\":\"{name}\"[^}}]*\"inside\":true";
        Until("the guest to enter", () => (person = Regex.Match(Admin("people"), pattern)).Success);
        EachFrame = null;
        Send(visitor, "OnDisable");
        return person.Groups[1].Value;
    }

    static void TheSampleIsTheSameGuestInItsNextRun() => Equal(VisitAsGuest("First"), VisitAsGuest("Second"));

    static void MistakesAreRefusedWithTheirCause()
    {
        using (var client = new PlazaClient())
        {
            Equal(client.Park, null);
            Refused(Status.Argument, "47", () => client.SetProfile(new string('祭', 16)));
            Refused(Status.Argument, "NUL", () => client.SetProfile("a\0b"));
            Refused(Status.Argument, "surrogate", () => client.SetProfile("a\ud83c"));
            Refused(Status.Argument, "credential", () => client.SetCredential("guest:1"));
            Refused(Status.Argument, "8 slots", () => client.SetProfile("Ada", new string[9]));
            Refused(Status.Argument, "96 bytes", () => new Field("key", new string('祭', 32)));
            Refused(Status.Argument, "", () => client.Connect(null));
            Refused(Status.Argument, "-1", () => client.SetFarCrowd(-1));
            Refused(Status.Limit, "200000", () => client.SetFarCrowd(200001));
            Refused(Status.Argument, "not 8", () => new Tracking().SetExpression(8, 1));
            Refused(Status.Argument, "right hand", () => client.SetTracking(new Tracking { RightHand = new Pose(Up * float.NaN, Quaternion.identity) }));
            Refused(Status.State, "", () => client.Enter());
            Refused(Status.Config, "time-out", () => new PlazaClient(TimeSpan.FromSeconds(-1)));
            Equal(new Field("empty", "").Text, "");
        }
        Refused(Status.Argument, "finite", () => ada.Client.SetPose(new AvatarPose(Right * float.NaN, 0)));
        Refused(Status.Config, "", () => new PlazaRig(new byte[] { (byte)'{' }));
        Refused(Status.Config, "", () => new PlazaRig(new byte[0]));
        Actor forger = Dial("not.a.ticket", "Eve");
        Equal(forger.Await(EventKind.Disconnected).Event.Status, Status.Ticket);
        Check(forger.Client.DisconnectMessage.Contains("ticket"), forger.Client.DisconnectMessage);
    }

    static void WhatOutlivesAClientDoesNotReachIntoIt()
    {
        PlazaId id = ada.Id;
        ada.Client.Disconnect();
        Equal(ada.Await(EventKind.Disconnected).Event.Status, Status.Ok);
        ben.Await(EventKind.AvatarLeft, each => each.Subject == id);

        Park park = ben.Client.Park;
        using (var hair = new SecondaryMotion())
        {
            using (PlazaRig rig = LoadRig()) hair.Drive(ben.Client, rig);
            ben.Client.Dispose();
            hair.Update(1 / 60f);
        }
        Throws<ObjectDisposedException>(() => ben.Client.Update());
        Throws<ObjectDisposedException>(() => park.TryGetVenue(0, out Venue venue));
    }

    static void Main()
    {
        ada = Join("ada", AdasName, 1, 0, "", "浴衣/藍");
        ben = Join("ben", "Ben", 1, 1);
        Action[] tests =
        {
            NamesAndMessagesOutsideAsciiArriveWhole, ASwapNeedsConsentAndMovesBothCards, ActionsAttributesAndRelationsArrive,
            EachSeesTheOtherMoveTheRightWayRound, HairHangsFromTheHeadAndTrailsBehind, ALeftHandStaysOnTheLeft,
            FiveFarOffAreFiguresAndOneIsFeatured, TheServerSharesItsClock, AFrameMakesNoGarbage,
            TheSampleWalksAndDrawsOthers, TheSampleIsTheSameGuestInItsNextRun, TheParkIsMirroredLikeAnImportedGltf,
            APlatformTurnsTheRightWayRound, Games.Play, MistakesAreRefusedWithTheirCause, WhatOutlivesAClientDoesNotReachIntoIt,
        };
        foreach (Action test in tests)
        {
            test();
            Console.WriteLine($"  {test.Method.Name}");
        }
        foreach (Actor actor in Actors) actor.Client.Dispose();
    }
}
