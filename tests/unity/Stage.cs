// Clients of a real server, which scripts/test-unity has started, and what the tests check them with.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Text.RegularExpressions;
using System.Threading;
using Plaza;
using UnityEngine;

sealed class Heard
{
    public PlazaEvent Event;
    public string Text, Name, Sender;
    public readonly List<Field> Fields = new List<Field>();
}

sealed class Actor
{
    public readonly PlazaClient Client = new PlazaClient();
    public readonly List<Heard> Events = new List<Heard>();

    public PlazaId Id => Client.Info.Avatar;

    public void Update()
    {
        Client.Update();
        while (Client.TryPoll(out PlazaEvent next))
        {
            var heard = new Heard { Event = next, Text = Client.EventText, Name = Client.EventName, Sender = Client.EventSender };
            Client.GetEventFields(heard.Fields);
            Events.Add(heard);
        }
    }

    public Heard Await(EventKind kind, Func<PlazaEvent, bool> fits = null)
    {
        Heard heard = null;
        Stage.Until($"the event {kind}", () =>
            (heard = Events.Find(each => each.Event.Kind == kind && (fits == null || fits(each.Event)))) != null);
        Events.Remove(heard);
        return heard;
    }

    public Heard Reply(ulong request, Status status = Status.Ok)
    {
        Heard reply = Await(EventKind.Reply, each => each.Number == request);
        Stage.Check(reply.Event.Status == status, $"the reply is {reply.Event.Status}: {reply.Text}");
        return reply;
    }

    public AvatarState Sees(Actor other) => Client.TryGetAvatar(other.Id, out AvatarState avatar) ? avatar : default(AvatarState);
}

static class Stage
{
    public static readonly List<Actor> Actors = new List<Actor>();
    public static Action EachFrame;

    public static string Setting(string name) => Environment.GetEnvironmentVariable(name);

    public static void Check(bool condition, string failure)
    {
        if (!condition) throw new Exception(failure);
    }

    public static void Equal<T>(T actual, T expected) => Check(Equals(actual, expected), $"{actual} is not {expected}");

    public static void Near(Vector3 actual, float x, float y, float z, float within = 0.02f) =>
        Check((actual - new Vector3(x, y, z)).magnitude <= within, $"{actual} is not near ({x}, {y}, {z})");

    public static void Near(float actual, float expected, float within) =>
        Check(Math.Abs(actual - expected) <= within, $"{actual} is not near {expected}");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new Exception($"there was no {typeof(T).Name}");
    }

    public static void Refused(Status status, string why, Action action)
    {
        PlazaException refusal = Throws<PlazaException>(action);
        Check(refusal.Status == status && refusal.Message.Contains(why), $"refused with {refusal.Status}: {refusal.Message}");
    }

    /// <summary>Runs frames until something is so.</summary>
    public static void Until(string what, Func<bool> done)
    {
        for (var watch = Stopwatch.StartNew(); !done(); Thread.Sleep(5))
        {
            Check(watch.Elapsed.TotalSeconds < 40, $"waited in vain for {what}");
            foreach (Actor actor in Actors) actor.Update();
            EachFrame?.Invoke();
        }
    }

    public static string Ticket(string account)
    {
        var start = new ProcessStartInfo(Setting("SERVER"), $"--mint-ticket {account}")
        {
            RedirectStandardOutput = true, UseShellExecute = false,
        };
        using (Process minter = Process.Start(start)) return minter.StandardOutput.ReadToEnd();
    }

    public static Actor Dial(string ticket, string name, params string[] outfit)
    {
        var actor = new Actor();
        Actors.Add(actor);
        actor.Client.SetProfile(name, outfit);
        actor.Client.SetTicket(ticket);
        actor.Client.Connect(Setting("ADDRESS"), Setting("SERVER_KEY"));
        return actor;
    }

    public static Actor Join(string account, string name, float x, float z, params string[] outfit)
    {
        Actor actor = Dial(Ticket(account), name, outfit);
        actor.Await(EventKind.Ready);
        actor.Client.Enter(new AvatarPose(new Vector3(x, 0, z), 0));
        actor.Await(EventKind.AccountReady);
        return actor;
    }

    public static string Admin(string path, string body = null)
    {
        using (var web = new WebClient { Proxy = null, Encoding = System.Text.Encoding.UTF8 })
        {
            web.Headers["Authorization"] = "Bearer " + Setting("ADMIN_TOKEN");
            string url = $"http://{Setting("HTTP")}/v1/{path}";
            return body == null ? web.DownloadString(url) : web.UploadString(url, body.Replace('\'', '"'));
        }
    }

    /// <summary>The server's own x, y, z and yaw, which no mistake of the binding's can cancel out of.</summary>
    public static float[] OnServer(string account) =>
        Regex.Match(Admin($"people?account={account}"), "\"position\":\\[(.*?),(.*?),(.*?)\\],\"yaw\":(.*?),").Groups
            .Cast<Group>().Skip(1).Select(each => float.Parse(each.Value, CultureInfo.InvariantCulture)).ToArray();
}
